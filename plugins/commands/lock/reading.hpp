#pragma once

#include <perfhost/analysis.hpp>

#include "contention.hpp"

namespace perfhost::lock {

// Throws if the recording has none of the events.
Contention read_contention(Recording& recording);

}  // namespace perfhost::lock
