#include "engine/capture/open/target.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <set>

#include "engine/capture/open/process_search.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {
namespace {

int process_of(const kernel::Machine& machine, int tid, std::string_view noun) {
  const auto status = kernel::task_status(machine, tid);
  if (!status) throw Error(fmt::format("there is no {} {}", noun, tid));
  return status->pid;
}

void add_existing_tasks(const kernel::Machine& machine, const TargetRequest& request,
                        Target& target) {
  std::set<int> pids;
  for (const int id : request.pids) {
    const bool is_by_name = std::ranges::count(request.found_by_name, id) != 0;
    pids.insert(is_by_name ? id : process_of(machine, id, "process"));
  }
  for (const int pid : request.user ? kernel::list_processes(machine) : std::vector<int>()) {
    const auto status = kernel::task_status(machine, pid);
    if (status && status->user == request.user && pid != getpid()) pids.insert(pid);
  }
  if (request.user && pids.empty())
    throw Error(fmt::format("user {} has no processes", *request.user));
  target.whole_processes.assign(pids.begin(), pids.end());
  target.with_descendants = request.with_descendants;
  for (const int tid : std::set(request.tids.begin(), request.tids.end())) {
    target.threads.push_back({process_of(machine, tid, "thread"), tid});
  }
  std::ranges::copy(find_new_threads(machine, target), std::back_inserter(target.threads));
}

void add_descendants(const kernel::Machine& machine, Target& target) {
  std::vector<int> newest;
  for (; target.searched_threads < target.threads.size(); ++target.searched_threads)
    newest.push_back(target.threads[target.searched_threads].tid);
  await_forks(machine, newest);
  auto& pids = target.whole_processes;
  for (const int pid : find_descendants(machine, {pids.begin(), pids.end()})) {
    if (may_observe(pid)) {
      pids.push_back(pid);
    } else {
      target.forbidden_descendants.insert(pid);
    }
  }
}

}  // namespace

std::vector<kernel::Site> Target::sites_of(const events::EventRequest& event) const {
  std::vector<kernel::Site> sites;
  if (event.is_uncore) {
    for (const int cpu : uncore_readers ? uncore_readers->serving(cpus, event.cpus) : event.cpus)
      sites.push_back({.cpu = cpu});
    return sites;
  }
  std::vector<int> served;
  std::ranges::set_intersection(cpus, event.cpus.empty() ? cpus : event.cpus,
                                std::back_inserter(served));
  if (cpus == std::vector{kernel::any_cpu}) served = cpus;
  for (const int cpu : served) {
    for (const auto& thread : threads) sites.push_back({thread.tid, cpu});
  }
  return sites;
}

std::vector<TargetThread> find_new_threads(const kernel::Machine& machine, Target& target) {
  if (target.with_descendants) add_descendants(machine, target);
  std::set<int> known;
  for (const auto& thread : target.threads) known.insert(thread.tid);
  std::vector<TargetThread> threads;
  for (const int pid : target.whole_processes) {
    for (const int tid : kernel::list_threads(machine, pid)) {
      if (!known.contains(tid)) threads.push_back({pid, tid});
    }
  }
  return threads;
}

Target resolve_target(const kernel::Machine& machine, const TargetRequest& request,
                      std::optional<int> workload_pid) {
  const auto online = machine.online_cpus();
  for (const int cpu : request.cpus) {
    if (!std::ranges::binary_search(online, cpu)) {
      throw Error(fmt::format("CPU {} is not online", cpu));
    }
  }
  Target target{.cpus = request.cpus.empty() ? online : request.cpus};
  if (!request.cpus.empty()) target.uncore_readers = std::make_shared<UncoreReaders>(machine);
  if (request.names_tasks()) {
    add_existing_tasks(machine, request, target);
    target.kind = target.whole_processes.empty() ? Target::Kind::threads : Target::Kind::processes;
  } else if (workload_pid && !request.system_wide && request.cpus.empty()) {
    target.kind = Target::Kind::workload;
    target.threads = {{*workload_pid, *workload_pid}};
  } else {
    target.threads = {{kernel::any_thread, kernel::any_thread}};
  }
  if (request.per_thread) {
    if (target.kind == Target::Kind::system || !request.cpus.empty())
      throw UsageError("--per-thread cannot be combined with -a or -C");
    target.cpus = {kernel::any_cpu};
  }
  return target;
}

}  // namespace perfhost::capture
