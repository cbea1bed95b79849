#pragma once

#include <perfhost/host.hpp>

#include "perfdata/reader.hpp"
#include "symbols/origin.hpp"

namespace perfhost::profile {

symbols::Origin origin_of(const Host& host, const perfdata::Reader& reader,
                          symbols::SearchPaths paths);

}  // namespace perfhost::profile
