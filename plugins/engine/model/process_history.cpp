#include "engine/model/process_history.hpp"

#include <algorithm>
#include <utility>

#include "support/printable.hpp"

namespace perfhost::model {

namespace {

// A thread is still sampled for a moment after its exit record, so it is not forgotten at once.
constexpr std::size_t exited_tasks_kept = 4096;

// The last one that starts by then, or else the first.
auto current(const auto& spans, std::uint64_t time) {
  const auto next =
      std::ranges::partition_point(spans, [time](const auto& span) { return span.start <= time; });
  return next == spans.begin() ? next : next - 1;
}

}  // namespace

ProcessHistory::ProcessHistory(Catalog& catalog) : catalog_(catalog) {
  const std::string idle_name = "swapper";
  create(0, 0, process_of(0), &idle_name);
}

const Task* ProcessHistory::find_task(std::int32_t tid) const {
  const auto found = tasks_.find(tid);
  return found != tasks_.end() ? &found->second : nullptr;
}

const Process* ProcessHistory::find_process(std::int32_t pid) const {
  const auto found = processes_.find(pid);
  return found != processes_.end() ? found->second.lock().get() : nullptr;
}

Task& ProcessHistory::find_or_create(std::int32_t pid, std::int32_t tid) {
  const auto found = tasks_.find(tid);
  if (found != tasks_.end() && (found->second.pid != -1 || pid == -1)) return found->second;
  return create(pid, tid, process_of(pid));
}

std::shared_ptr<Process> ProcessHistory::process_of(std::int32_t pid) const {
  const auto found = processes_.find(pid);
  auto process = found != processes_.end() && pid != -1 ? found->second.lock() : nullptr;
  return process ? process : std::make_shared<Process>();
}

ThreadId ProcessHistory::thread_under_pid(ThreadId id, std::int32_t pid) {
  const auto [entry, is_new] = under_other_pids_.try_emplace({id, pid});
  const auto& thread = catalog_.threads[id];
  if (is_new) entry->second = catalog_.threads.add({pid, thread.tid, thread.name, thread.original});
  return entry->second;
}

Task& ProcessHistory::create(std::int32_t pid, std::int32_t tid, std::shared_ptr<Process> process,
                             const std::string* name) {
  const ThreadId thread = catalog_.threads.next_id();
  catalog_.threads.add(
      {pid, tid, name != nullptr ? *name : ":" + std::to_string(tid), thread, thread});
  processes_[pid] = process;
  return tasks_[tid] = {.pid = pid,
                        .tid = tid,
                        .thread = thread,
                        .has_name = name != nullptr,
                        .process = std::move(process)};
}

// Samples so far keep the old id, and with it what the thread was like then.
Thread& ProcessHistory::succeed(Task& task) {
  auto& threads = catalog_.threads;
  task.thread = threads.add(threads[task.thread]);
  threads[threads.back().original].latest = task.thread;
  return threads.back();
}

Task& ProcessHistory::rename(std::int32_t pid, std::int32_t tid, std::string_view name) {
  auto& renamed = task(pid, tid);
  renamed.has_name = true;
  renamed.has_exited = false;  // An exec by another thread takes over the ended leader's id.
  if (auto shown = printable(name); catalog_.threads[renamed.thread].name != shown)
    succeed(renamed).name = std::move(shown);
  return renamed;
}

void ProcessHistory::set_cgroup_namespace(Task& task, std::uint64_t device, std::uint64_t inode) {
  auto& thread = succeed(task);
  thread.cgroup_namespace_device = device;
  thread.cgroup_namespace_inode = inode;
}

Task& ProcessHistory::fork(const kernel::TaskRecord& ids, std::uint64_t time, bool is_new) {
  if (task(ids.parent_pid, ids.parent_tid).pid != ids.parent_pid) {
    // The parent's id was reused, and the records of that were lost.
    create(ids.parent_pid, ids.parent_tid, process_of(ids.parent_pid));
  }
  const auto& parent = task(ids.parent_pid, ids.parent_tid);
  const auto* name = parent.has_name ? &catalog_.threads[parent.thread].name : nullptr;
  if (ids.pid != ids.tid) return create(ids.pid, ids.tid, process_of(ids.pid), name);

  auto& child = create(ids.pid, ids.tid,
                       std::make_shared<Process>(is_new ? *parent.process : Process()), name);
  if (is_new) child.process->life = {time, time};
  note_state(child, time);
  return child;
}

void ProcessHistory::begin_exec(Task& task, std::uint64_t time) {
  auto& process = *task.process;
  process.before_exec = std::exchange(process.space, {});
  process.jits.clear();
  process.life.program_start = time;
  mark_changed(task, time);
}

void ProcessHistory::finish_exec(Task& task, std::uint64_t time) {
  task.process->before_exec.reset();
  mark_changed(task, time);
}

void ProcessHistory::map(Task& task, std::uint64_t start, const Mapping& mapping,
                         std::uint64_t time) {
  auto& process = *task.process;
  process.space.map(start, mapping);
  if (process.before_exec && mapping.file == unknown_file)
    process.before_exec->unmap(start, mapping.end);
  mark_changed(task, time);
}

void ProcessHistory::exit(std::int32_t tid) {
  const auto ended = tasks_.find(tid);
  if (ended == tasks_.end() || std::exchange(ended->second.has_exited, true) || keeps_past_) return;
  exited_.push_back(tid);
  if (exited_.size() <= exited_tasks_kept) return;

  const auto oldest = tasks_.find(exited_.front());
  exited_.pop_front();
  if (oldest == tasks_.end() || !oldest->second.has_exited) return;
  if (oldest->second.process.use_count() == 1) processes_.erase(oldest->second.pid);
  recent_slot(oldest->first) = nullptr;
  tasks_.erase(oldest);
}

void ProcessHistory::add_time_slice(std::int32_t cpu, const TimeSlice& slice) {
  auto& slices = time_slices_[cpu];
  // Tracing is turned on for a thread a moment before the switch to it is recorded.
  if (!slices.empty() && !slices.back().has_begun && slice.has_begun) {
    slices.back().pid = slice.pid;
    slices.back().tid = slice.tid;
  }
  slices.push_back(slice);
}

void ProcessHistory::mark_changed(const Task& task, std::uint64_t time) {
  mark_changed(*task.process);
  note_state(task, time);
}

void ProcessHistory::note_state(const Task& task, std::uint64_t time) {
  if (!keeps_past_) return;
  auto& states = states_[task.pid];
  // Nobody can ask about a state that lasted no time, and a process starts with many such.
  if (!states.empty() && states.back().start >= time) {
    states.back().process = *task.process;
  } else {
    states.push_back({time, *task.process});
  }
}

void ProcessHistory::map_kernel(std::uint64_t start, const Mapping& mapping) {
  kernel_.image.map(start, mapping);
  mark_kernel_changed();
}

void ProcessHistory::map_module(std::uint64_t start, const Mapping& mapping) {
  kernel_.modules.map(start, mapping);
  mark_kernel_changed();
}

std::span<const ProcessHistory::State> ProcessHistory::states_from(std::int32_t pid,
                                                                   std::uint64_t time) const {
  const auto states = states_.find(pid);
  if (states == states_.end()) return {};
  return {current(states->second, time), states->second.end()};
}

TimeSlice ProcessHistory::time_slice_at(std::int32_t cpu, std::int32_t tid,
                                        std::uint64_t time) const {
  if (const auto slices = time_slices_.find(cpu); slices != time_slices_.end())
    return *current(slices->second, time);
  const auto* known = find_task(tid);
  return {known != nullptr && known->pid != -1 ? known->pid : tid, tid};
}

}  // namespace perfhost::model
