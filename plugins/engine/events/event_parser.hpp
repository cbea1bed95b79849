#pragma once

#include <linux/perf_event.h>

#include <string>
#include <vector>

namespace perfhost::events {

struct EventRequest {
  std::string name;  // As typed.
  perf_event_attr attributes{};
  bool highest_precision = false;  // The P modifier: as many p's as the CPU takes.
  bool names_privilege = false;    // It has a u, k or h modifier.
};

// Parses a list such as "cycles:u,faults". Throws std::runtime_error with the cause.
std::vector<EventRequest> parse_events(std::string_view list);

}  // namespace perfhost::events
