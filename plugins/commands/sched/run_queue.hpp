#pragma once

#include <optional>

#include "events.hpp"

namespace perfhost::sched {

// Follows which tasks could run and have no CPU. A delay starts at a wakeup or a preemption.
class RunQueue {
 public:
  // For a switch: since when the task that comes in has waited, if the recording tells.
  std::optional<std::uint64_t> add(const SchedEvent& event);

 private:
  enum class State : std::uint8_t {
    asleep,
    waiting,
    running,
    // A wakeup can begin before its task has left the CPU to sleep. It then waits from the moment
    // that it left, unless that wakeup was an idle one and another follows.
    woken_early,
    left_after_wakeup
  };

  struct Tracked {
    State state = State::asleep;
    std::uint64_t since = 0;
  };

  std::optional<std::uint64_t> add_switch(const SchedEvent& event);

  std::vector<Tracked> tracked_;  // By task.
};

}  // namespace perfhost::sched
