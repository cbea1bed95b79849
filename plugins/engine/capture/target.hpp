#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/machine.hpp"

namespace perfhost::capture {

struct TargetRequest {
  std::vector<int> pids;
  std::vector<int> tids;
  std::vector<int> cpus;  // Empty for all.
  bool system_wide = false;
};

struct TargetThread {
  int pid;
  int tid;
};

// Where events are opened: for each thread on each CPU.
struct Target {
  enum class Kind : std::uint8_t { workload, processes, threads, system };

  Kind kind = Kind::system;
  std::vector<TargetThread> threads;  // For the system, one with kernel::any_thread.
  std::vector<int> cpus;
};

// With no pid, tid, CPU or workload, the target is the whole system.
Target resolve_target(const kernel::Machine& machine, const TargetRequest& request,
                      std::optional<int> workload_pid);

}  // namespace perfhost::capture
