// Each stay of a task on a CPU: how long it waited before, and how long it ran.
#pragma once

#include "events.hpp"

namespace perfhost::sched {

struct TimehistSettings {
  NumberSet cpus;
  NumberSet pids;
  NumberSet tids;
  NumberSet priorities;
  Range span;
  bool only_summary = false;
  bool with_summary = false;
  bool only_idle = false;
  bool wakeups = false;
  bool migrations = false;
  bool next_task = false;
  bool cpu_visual = false;
  bool states = false;
  bool shows_priority = false;
  bool stacks = true;
  std::uint32_t most_frames = 5;

  bool admits(const Task& task) const {
    return pids.admits(task.pid) && tids.admits(task.tid) &&
           (priorities.empty() || (task.priority && priorities.contains(*task.priority)));
  }
};

// In nanoseconds. The wait since the stay before is one of the first three.
struct Stay {
  std::uint64_t asleep = 0;
  std::uint64_t blocked = 0;
  std::uint64_t preempted = 0;
  std::uint64_t delay = 0;  // The part of the wait that followed a wakeup or a preemption.
  std::uint64_t run = 0;
  bool is_timed = false;  // Otherwise the recording lacks its start.

  std::uint64_t wait() const { return asleep + blocked + preempted; }
};

struct Stays {
  Stay total;
  std::uint64_t count = 0;
  std::uint64_t timed = 0;
  std::uint64_t shortest = UINT64_MAX;
  std::uint64_t longest = 0;
  double mean = 0;
  double squared_deviations = 0;
  std::uint64_t migrations = 0;

  void add(const Stay& stay);
};

struct History {
  std::vector<Stays> by_task;
  std::vector<std::optional<Stays>> idle_by_cpu;  // None for a CPU that never switched.
  std::uint64_t duration = 0;
  std::int32_t cpu_count = 0;
};

void print_timehist(Events& events, const TimehistSettings& settings);

}  // namespace perfhost::sched
