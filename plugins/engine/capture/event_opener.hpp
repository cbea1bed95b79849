#pragma once

#include <optional>

#include "capture/sampling_plan.hpp"
#include "kernel/counter.hpp"

namespace perfhost::capture {

// Opens an event for one thread and CPU. Nothing if the thread has ended. Throws with the cause.
//
// Where `may_settle` is set and the kernel refuses, it changes the event to the nearest that the
// kernel takes: less precision, cpu-clock for cycles, user space alone.
std::optional<kernel::Counter> open_event(const kernel::Machine& machine,
                                          events::EventRequest& event, int tid, int cpu,
                                          bool may_settle);

}  // namespace perfhost::capture
