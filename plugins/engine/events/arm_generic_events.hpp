// Before Linux 6.6 a generic event cannot be tied to one of ARM's kinds of core, so it is opened by
// the code that the driver would give it.
#pragma once

#include <optional>

#include "engine/events/pmu.hpp"

namespace perfhost::events {

// The terms of a generic event on that PMU, as in "event=0x11". Nothing if it lacks the event.
std::optional<kernel::PmuAlias> arm_alias_of(const Pmu& core, const perf_event_attr& generic);

}  // namespace perfhost::events
