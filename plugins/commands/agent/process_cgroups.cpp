#include "process_cgroups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "engine/query/windows/labels.hpp"
#include "perf/counter.hpp"
#include "support/label_names.hpp"
#include "system/mounts.hpp"
#include "system/processes.hpp"
#include "system/sysfs.hpp"

namespace perfhost::agent {
namespace {

bool has_unified_events(const kernel::Machine& machine) {
  const auto root = kernel::cgroup_root(machine);
  return std::ranges::any_of(kernel::list_mounts(machine), [&](const kernel::Mount& mount) {
    return mount.folder == root && mount.type == "cgroup2";
  });
}

bool is_exec(kernel::Record record) {
  return record.type() == PERF_RECORD_COMM && (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0;
}

}  // namespace

bool samples_can_name_cgroups() try {
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE,
                             .size = sizeof(perf_event_attr),
                             .config = PERF_COUNT_SW_DUMMY,
                             .sample_type = PERF_SAMPLE_CGROUP};
  attributes.exclude_kernel = attributes.exclude_hv = attributes.disabled = 1;
  const kernel::Counter trial(attributes, {.tid = 0});
  return true;
} catch (const std::system_error&) {
  return false;
}

ProcessCgroups::ProcessCgroups(const kernel::Machine& machine, bool has_samples_without)
    : machine_(machine),
      is_unified_(has_unified_events(machine)),
      follows_processes_(has_samples_without || !is_unified_) {}

const std::string* ProcessCgroups::known(int pid) const {
  for (const auto* paths : {&paths_, &older_paths_}) {
    if (const auto found = paths->find(pid); found != paths->end()) return &found->second;
  }
  return nullptr;
}

// Version 1 shows a process that is ending in the root, which would hide where it ran.
std::string ProcessCgroups::read(int pid, int parent) const {
  const auto list = kernel::text_of(fmt::format("{}/{}/cgroup", machine_.proc_root, pid));
  std::string path(windows::telling_cgroup(list));
  const auto* before = known(parent);
  if (!path.empty() || before == nullptr || before->empty()) return path;
  const auto state = kernel::thread_state(machine_, pid, pid);
  return state && state->start_code != 0 ? path : *before;
}

// The buffers of CPUs come one after another, so a child's exec may come before its fork.
void ProcessCgroups::play(std::string_view records) {
  if (!follows_processes_) return;
  const std::scoped_lock lock(mutex_);
  std::unordered_map<int, int> parents;
  std::vector<int> programs;
  kernel::for_each_record(records, [&](kernel::Record record) {
    if (is_exec(record)) programs.push_back(kernel::NameRecord::parse(record).pid);
    if (record.type() != PERF_RECORD_FORK) return;
    if (const auto task = kernel::TaskRecord::parse(record); task.pid == task.tid)
      parents[task.pid] = task.parent_pid;
  });
  const auto settle = [&](const auto& itself, int pid) -> void {
    const auto fork = parents.extract(pid);
    if (!fork) return;
    itself(itself, fork.mapped());
    paths_[pid] = read(pid, fork.mapped());
    std::erase(programs, pid);
  };
  while (!parents.empty()) settle(settle, parents.begin()->first);
  for (const int pid : programs) paths_[pid] = read(pid, pid);
}

void ProcessCgroups::note_running(int pid) {
  if (!follows_processes_) return;
  const std::scoped_lock lock(mutex_);
  paths_[pid] = read(pid, pid);
}

void ProcessCgroups::age() {
  const std::scoped_lock lock(mutex_);
  older_paths_ = std::exchange(paths_, {});
}

std::string ProcessCgroups::find(int pid, std::string_view sampled) {
  if (!sampled.empty() && is_unified_) return std::string(sampled);
  const std::scoped_lock lock(mutex_);
  const auto* noted = known(pid);
  auto path = noted != nullptr ? *noted : read(pid);
  const auto container_of = [](std::string_view cgroup) {
    return windows::labels_of_cgroup(cgroup)[std::string(label_names::container)];
  };
  // The process has moved since, or was gone before it was seen.
  const auto container = container_of(sampled);
  const bool is_stale = path.empty() || (!container.empty() && container != container_of(path));
  return is_stale ? std::string(sampled) : path;
}

}  // namespace perfhost::agent
