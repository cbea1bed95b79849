#pragma once

#include <poll.h>

#include <map>
#include <vector>

#include "engine/capture/open/target.hpp"
#include "perf/counter.hpp"
#include "perf/ring_buffer.hpp"

namespace perfhost::capture {

// Tells when a thread has run its own code for another period. An idle one costs nothing.
class PauseTimers {
 public:
  PauseTimers(const kernel::Machine& machine, std::uint64_t period)
      : machine_(machine), period_(period) {}

  // With the threads and the children that it starts later. Throws std::system_error.
  void add_process(int pid);

  std::vector<pollfd> descriptors() const;
  std::vector<TargetThread> take_due();

 private:
  struct Ring {
    kernel::Counter owner;
    kernel::RingBuffer buffer;
  };

  kernel::Counter open_timer(kernel::Site site) const;
  const kernel::Counter& owner_of_ring(int cpu);
  void forget_ended();

  const kernel::Machine& machine_;
  std::uint64_t period_;
  std::map<int, Ring> rings_;  // By CPU.
  std::vector<kernel::Counter> timers_;
};

}  // namespace perfhost::capture
