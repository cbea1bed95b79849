#pragma once

#include "memory_events.hpp"

namespace perfhost::mem {

// perf's name for the event that samples these accesses.
const char* usual_name(std::uint32_t flags);

// What the event tables mark as memory events, or else what the plugins say of each PMU.
std::vector<MemoryEvent> declared_events(events::EventCatalog& catalog, LeastLatency least_latency);

}  // namespace perfhost::mem
