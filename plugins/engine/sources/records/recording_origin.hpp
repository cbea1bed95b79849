#pragma once

#include <perfhost/host.hpp>

#include "engine/perfdata/reader.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::profile {

symbols::Origin origin_of(const Host& host, const perfdata::Reader& reader,
                          symbols::SearchPaths paths);

}  // namespace perfhost::profile
