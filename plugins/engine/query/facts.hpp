#pragma once

#include "engine/query/recording.hpp"

namespace perfhost::profile {

// As profile.h says of `fact`. Printable.
std::string fact_of(const Recording& recording, std::string_view name);

}  // namespace perfhost::profile
