// The events that `record --off-cpu` adds. None is the kernel's own.
#pragma once

#include <string_view>

namespace perfhost::events {

// A sample of these two has the stack with which its thread left the CPU. It was in that state for
// the period, in nanoseconds, up to the sample's time. The first has perf's name.
constexpr std::string_view blocked_time = "offcpu-time";
constexpr std::string_view runnable_time = "runnable-time";

// The thread and the stack that ended a wait. It has that wait's period, and comes one nanosecond
// before its sample.
constexpr std::string_view wait_ended = "wakeup";

}  // namespace perfhost::events
