#pragma once

#include <perfhost/analysis.hpp>

#include "chart.hpp"

namespace perfhost::timechart {

// From the scheduler's tracepoints, or without them from the samples of a clock. Throws if the
// recording has nothing to draw.
Chart read_chart(Recording& recording);

}  // namespace perfhost::timechart
