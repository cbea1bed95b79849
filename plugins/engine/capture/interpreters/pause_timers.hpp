#pragma once

#include <span>
#include <vector>

#include "engine/capture/open/target.hpp"
#include "perf/counter.hpp"
#include "perf/ring_buffer.hpp"

namespace perfhost::capture {

// Tells when a thread has run its own code for another period. An idle one costs nothing.
class PauseTimers {
 public:
  // It has the timers of one CPU. Each may be read by a thread of its own.
  struct Ring {
    struct Due {
      TargetThread thread;
      std::uint64_t time;  // By CLOCK_MONOTONIC.
    };

    std::vector<Due> take_due();

    int cpu;
    kernel::Counter owner;
    kernel::RingBuffer buffer;
  };

  // Both throw std::system_error.
  PauseTimers(const kernel::Machine& machine, std::uint64_t period);
  // With `inherits`, the threads and the children that they start later too.
  void add_threads(std::span<const int> tids, bool inherits);

  std::span<Ring> rings() { return rings_; }

 private:
  kernel::Counter open_timer(kernel::Site site, bool inherits) const;
  void forget_ended();

  std::uint64_t period_;
  std::vector<Ring> rings_;
  std::vector<kernel::Counter> timers_;
};

}  // namespace perfhost::capture
