#pragma once

#include "engine/query/recording.hpp"

namespace perfhost {

// The functions that the samples were named by, with their addresses, under their files.
std::string describe_symbols(query::Recording& recording);

}  // namespace perfhost
