#pragma once

#include <string_view>

namespace perfhost {

// The event of `record-calls` has this name, and then the function's. It has a sample for each
// call, at the time of its return. The weight is the call's duration in nanoseconds. The period is
// that less the durations of the calls inside it, so that recursion counts no time twice.
constexpr std::string_view call_event_prefix = "calls:";

}  // namespace perfhost
