#pragma once

#include "engine/perfdata/input.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// Where each whole feature section of a file is, those that we do not know too.
std::map<Feature, Section> read_feature_index(const Input& input, const Metadata& metadata);

}  // namespace perfhost::perfdata
