#include "capture/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/plugin.hpp>

#include "kernel/counter.hpp"
#include "kernel/processes.hpp"

namespace perfhost::capture {
namespace {

int process_of(const kernel::Machine& machine, int tid, std::string_view noun) {
  const auto status = kernel::task_status(machine, tid);
  if (!status) throw Error(fmt::format("there is no {} {}", noun, tid));
  return status->pid;
}

std::vector<TargetThread> existing_threads(const kernel::Machine& machine,
                                           const TargetRequest& request) {
  std::map<int, int> pid_by_tid;
  for (const int id : request.pids) {
    const int pid = process_of(machine, id, "process");
    for (const int tid : kernel::list_threads(machine, pid)) pid_by_tid[tid] = pid;
  }
  for (const int tid : request.tids) pid_by_tid[tid] = process_of(machine, tid, "thread");
  std::vector<TargetThread> threads;
  threads.reserve(pid_by_tid.size());
  for (const auto& [tid, pid] : pid_by_tid) threads.push_back({pid, tid});
  return threads;
}

}  // namespace

Target resolve_target(const kernel::Machine& machine, const TargetRequest& request,
                      std::optional<int> workload_pid) {
  const auto online = machine.online_cpus();
  for (const int cpu : request.cpus) {
    if (!std::ranges::binary_search(online, cpu)) {
      throw Error(fmt::format("CPU {} is not online", cpu));
    }
  }
  Target target{.cpus = request.cpus.empty() ? online : request.cpus};
  if (!request.pids.empty() || !request.tids.empty()) {
    target.kind = request.pids.empty() ? Target::Kind::threads : Target::Kind::processes;
    target.threads = existing_threads(machine, request);
  } else if (workload_pid && !request.system_wide && request.cpus.empty()) {
    target.kind = Target::Kind::workload;
    target.threads = {{*workload_pid, *workload_pid}};
  } else {
    target.threads = {{kernel::any_thread, kernel::any_thread}};
  }
  return target;
}

}  // namespace perfhost::capture
