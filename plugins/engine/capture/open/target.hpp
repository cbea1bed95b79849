#pragma once

#include <memory>
#include <optional>
#include <perfhost/plugin.hpp>
#include <set>
#include <string>
#include <vector>

#include "engine/capture/open/uncore_readers.hpp"
#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

struct TargetRequest {
  std::vector<int> pids;
  std::vector<int> tids;
  std::vector<int> cpus;  // Empty for all.
  bool system_wide = false;
  std::optional<std::uint32_t> user;  // All that user's processes.
  bool per_thread =
      false;  // One counter follows a thread over all CPUs, and so cannot be inherited.
  bool with_descendants = false;        // Those of `pids` that run already.
  std::vector<int> found_by_name = {};  // Those of `pids` whose end meanwhile is no error.
  bool names_tasks() const { return !pids.empty() || !tids.empty() || user; }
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
  std::vector<int> whole_processes;               // Whose new threads belong to it too.
  std::shared_ptr<UncoreReaders> uncore_readers;  // Null unless the user chose the CPUs.
  bool with_descendants = false;
  std::set<int> forbidden_descendants;  // The kernel does not let us observe them.
  std::size_t searched_threads = 0;     // So many were there at the last search for descendants.

  // Those of its CPUs that the event's PMU serves. An uncore event is their packages'.
  std::vector<kernel::Site> sites_of(const events::EventRequest& event) const;
};

// The threads of its whole processes that it does not have yet. If it is to have their descendants,
// those become whole processes first. Call it again once its threads have their counters.
std::vector<TargetThread> find_new_threads(const kernel::Machine& machine, Target& target);

// With no pid, tid, CPU or workload, the target is the whole system.
Target resolve_target(const kernel::Machine& machine, const TargetRequest& request,
                      std::optional<int> workload_pid);

}  // namespace perfhost::capture
