// The ratios that are shown beside counts without being asked for.
#pragma once

#include <span>

#include "engine/capture/count/sheet.hpp"

namespace perfhost::counts {

// `counts` has one for each event, in one place: NaN where there is none.
std::vector<Derived> derive(std::span<const CountedEvent> events, std::span<const double> counts,
                            std::size_t event, double elapsed_nanoseconds);

}  // namespace perfhost::counts
