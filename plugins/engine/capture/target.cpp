#include "capture/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/plugin.hpp>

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

void add_ids(std::vector<int>& ids, std::string_view list) {
  const auto items = split_list(list);
  if (items.empty()) throw Error("expected an id");
  for (const auto& item : items) {
    ids.push_back(parse_number<int>(item));
    if (ids.back() <= 0) throw Error("expected a positive id, not '" + item + "'");
  }
}

}  // namespace

void TargetRequest::declare(Options& options, const std::string& verb) {
  options.on_value("pid,p", "PID[,...]", verb + " these running processes",
                   [this](std::string_view list) { add_ids(pids, list); });
  options.on_value("tid,t", "TID[,...]", verb + " these running threads",
                   [this](std::string_view list) { add_ids(tids, list); });
  options.flag("all-cpus,a", system_wide, verb + " the whole system (default without a command)");
  options.on_value("cpu,C", "LIST", verb + " all that runs on these CPUs, such as 0-3,8",
                   [this](std::string_view list) { cpus = kernel::parse_cpu_list(list); });
}

std::vector<kernel::Site> Target::sites_of(const events::EventRequest& event) const {
  std::vector<int> served;
  std::ranges::set_intersection(cpus, event.cpus.empty() ? cpus : event.cpus,
                                std::back_inserter(served));
  std::vector<kernel::Site> sites;
  if (event.is_uncore) {
    for (const int cpu : served.empty() ? event.cpus : served) sites.push_back({.cpu = cpu});
    return sites;
  }
  if (cpus == std::vector{kernel::any_cpu}) served = cpus;
  for (const int cpu : served) {
    for (const auto& thread : threads) sites.push_back({thread.tid, cpu});
  }
  return sites;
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
  if (request.names_tasks()) {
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
