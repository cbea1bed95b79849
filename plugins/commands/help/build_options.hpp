#pragma once

#include <perfhost/host.hpp>

namespace perfhost {

// perf's lines of what it was built with, from which tools such as hotspot choose their flags.
std::string describe_build_options(const Host& host);

}  // namespace perfhost
