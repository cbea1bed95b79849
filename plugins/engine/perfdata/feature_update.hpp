#pragma once

#include <optional>

#include "engine/perfdata/input.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// For a feature that Metadata does not keep. Nothing if it is absent, or over 256 MiB.
std::optional<std::string> read_feature(const Input& input, const Metadata& metadata,
                                        Feature feature);

// Adds or replaces a feature of a finished file, in place. If it fails, the file reads as before.
void update_feature(const Input& input, const Metadata& metadata, Feature feature,
                    std::string_view content);

}  // namespace perfhost::perfdata
