#pragma once

#include "engine/model/description.hpp"
#include "engine/perfdata/metadata.hpp"
#include "engine/perfdata/reader.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::sources {

// All that the features say. A damaged one says nothing.
model::Description description_of(const perfdata::Metadata& metadata, std::string name);

// For a reader that makes no samples.
symbols::Origin origin_of(const perfdata::Reader& reader, symbols::SearchPaths paths);

}  // namespace perfhost::sources
