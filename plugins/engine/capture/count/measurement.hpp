// What was counted, whether just now or by `stat record`.
#pragma once

#include <chrono>
#include <climits>
#include <map>

#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"
#include "system/machine.hpp"

namespace perfhost::counts {

enum class Aggregation : std::uint8_t {
  whole,
  cpu,
  core,
  cache,
  cluster,
  die,
  socket,
  node,
  thread
};

struct CpuAddress {
  int socket = 0;
  int die = 0;
  int core = 0;
  int node = 0;
  int cluster = 0;
  std::map<int, int> caches;  // By level, the first CPU that shares it. Only where it is needed.
};

constexpr int last_cache = INT_MAX;  // As a level.

using Topology = std::map<int, CpuAddress>;  // By CPU.

Topology read_topology(const kernel::Machine& machine);

struct CountedEvent {
  events::EventRequest request;
  std::vector<kernel::Site> sites;
  std::string why_unsupported;

  bool is_supported() const { return why_unsupported.empty(); }
};

struct Setup {
  std::vector<CountedEvent> events;
  std::map<int, std::string> thread_names;  // By id.
  Topology topology;                        // Only where it is needed.
};

// Totals since the start.
struct Round {
  std::chrono::nanoseconds elapsed{};
  std::vector<std::vector<kernel::Reading>> readings;  // For each event, one for each site.
};

// The kernel calls a counter of one thread on one CPU enabled while the thread runs on any CPU.
// Scaling up to that time would count what the thread did elsewhere.
inline bool overstates_enabled_time(kernel::Site site) {
  return site.tid != kernel::any_thread && site.cpu != kernel::any_cpu;
}

// Whether the event may have to wait for a counter. The others run whenever they are wanted.
bool may_be_multiplexed(const perf_event_attr& attributes);

// What was counted between the two. `earlier` may be empty.
Round difference(const Setup& setup, Round later, const Round& earlier);

}  // namespace perfhost::counts
