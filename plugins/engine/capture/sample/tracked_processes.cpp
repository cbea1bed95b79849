#include "engine/capture/sample/tracked_processes.hpp"

#include "engine/capture/open/process_search.hpp"
#include "perf/clocks.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {

TrackedProcesses::TrackedProcesses(const kernel::Machine& machine, const Target& target)
    : machine_(machine), covers_all_(target.kind == Target::Kind::system) {
  for (const auto& thread : covers_all_ ? std::vector<TargetThread>() : target.threads)
    known_.insert(thread.pid);
}

// Whether the first thread's exit is the process's does not show, so the ended are dropped in bulk.
void TrackedProcesses::play(kernel::Record record) {
  if (record.type() != PERF_RECORD_FORK) return;
  std::unique_lock lock(mutex_);
  known_.insert(kernel::TaskRecord::parse(record).pid);
  if (known_.size() < next_pruning_) return;
  lock.unlock();
  running();
}

std::vector<int> TrackedProcesses::running() {
  const std::scoped_lock lock(mutex_);
  if (covers_all_) {
    const auto all = kernel::list_processes(machine_);
    known_ = {all.begin(), all.end()};
  } else {
    std::erase_if(known_, [this](int pid) { return !kernel::exists(machine_, pid); });
  }
  next_pruning_ = 2 * known_.size() + 4096;
  return {known_.begin(), known_.end()};
}

bool TrackedProcesses::covers(int pid) {
  const std::scoped_lock lock(mutex_);
  return covers_all_ || known_.contains(pid);
}

// The records of their forks may be among the lost.
void TrackedProcesses::adopt_descendants() {
  const std::scoped_lock lock(mutex_);
  for (const int pid : find_descendants(machine_, known_)) known_.insert(pid);
}

std::string TrackedProcesses::describe_gap(std::span<const events::Event> events,
                                           std::uint64_t since) {
  std::string records;
  {
    const ExistingState then(machine_, events, since);
    const std::scoped_lock lock(mutex_);
    for (const int pid : known_) records += then.describe_unknown_mappings(pid);
  }
  if (!covers_all_) adopt_descendants();
  for (const int pid : running()) {
    // Dated before procfs is read, so that what is mapped meanwhile comes on top.
    const ExistingState now(machine_, events, kernel::event_time(events.front().attributes));
    records += now.describe_unknown_mappings(pid) +
               now.describe_process(pid, kernel::list_threads(machine_, pid));
  }
  return records;
}

}  // namespace perfhost::capture
