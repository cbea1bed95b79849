// Where and how urgently the calling thread runs. Each lasts for the life of its object, and the
// threads that start meanwhile keep it.
#pragma once

#include <sched.h>

#include <array>
#include <span>

namespace perfhost::kernel {

class RealtimePriority {
 public:
  // For SCHED_FIFO. 0 changes nothing. Throws std::runtime_error.
  explicit RealtimePriority(int priority);
  RealtimePriority(const RealtimePriority&) = delete;
  RealtimePriority& operator=(const RealtimePriority&) = delete;
  ~RealtimePriority();

 private:
  int policy_before_ = -1;
  sched_param before_{};
};

class Affinity {
 public:
  // The thread stays as it is if there are no CPUs, or its cgroup has none of them.
  explicit Affinity(std::span<const int> cpus);
  Affinity(const Affinity&) = delete;
  Affinity& operator=(const Affinity&) = delete;
  ~Affinity();

 private:
  using CpuSet = std::array<cpu_set_t, 8192 / CPU_SETSIZE>;  // As many as Linux has.

  CpuSet before_{};
  bool has_moved_ = false;
};

}  // namespace perfhost::kernel
