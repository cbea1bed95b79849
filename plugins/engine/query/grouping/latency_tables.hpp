// Tables by parallelism. A sample's latency is its period over the number of threads that ran then:
// what it adds to the wall time of a parallel job.
#pragma once

#include <functional>

#include "engine/query/grouping/report_tables.hpp"
#include "support/units.hpp"

namespace perfhost::grouping {

struct LatencyRequest {
  std::function<std::uint32_t(std::uint64_t time)> parallelism_at;
  bool shows_latency = false;  // It then comes first, and orders the rows and the call chains.
  std::vector<Range> levels;   // Unless it is empty, samples at other levels are rejected.
};

// An event's latencies are summed as those of another, with a number past the recording's own.
inline std::uint32_t latency_event(const query::Recording& recording, std::uint32_t event) {
  return static_cast<std::uint32_t>(recording.events().size()) + event;
}

// As make_report_tables.
std::vector<TableBuilder> make_latency_tables(query::Recording& recording, const Layout& layout,
                                              const ReportStyle& style,
                                              const LatencyRequest& request);

}  // namespace perfhost::grouping
