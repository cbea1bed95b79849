#pragma once

#include <map>

#include "engine/capture/output/function_entries.hpp"
#include "perf/ring_buffer.hpp"

namespace perfhost::capture {

// Tells which processes have entered a function. Its probes go with their descriptors, however the
// recorder ends. A thread cannot inherit such a probe, so they watch every CPU instead.
class CallWatch {
 public:
  // Times are by the clock of `clocked`.
  CallWatch(const kernel::Machine& machine, std::span<const FunctionEntries> entries,
            const perf_event_attr& clocked);

  // By process, the time of its first call since this was last asked.
  std::map<std::int32_t, std::uint64_t> take_calls();

 private:
  perf_event_attr attributes_{};
  std::vector<kernel::Counter> counters_;
  std::vector<kernel::RingBuffer> rings_;  // One for each CPU.
};

}  // namespace perfhost::capture
