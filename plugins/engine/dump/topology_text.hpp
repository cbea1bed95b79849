#pragma once

#include <string>

#include "engine/perfdata/metadata.hpp"

namespace perfhost::dump {

// The lines of --header for a feature about the CPUs, caches or memory, and nothing for another.
// Throws MalformedData.
std::string describe_topology(perfdata::Feature feature, const perfdata::Metadata& metadata);

}  // namespace perfhost::dump
