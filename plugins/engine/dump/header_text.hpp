#pragma once

#include <string>

#include "engine/perfdata/input.hpp"
#include "engine/perfdata/metadata.hpp"

namespace perfhost::dump {

// What --header shows, a line a fact, without the "# " in front.
std::string describe_header(const perfdata::Input& input, const perfdata::Metadata& metadata,
                            bool with_topology = false);

}  // namespace perfhost::dump
