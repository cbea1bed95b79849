#include "engine/capture/sample/process_maps.hpp"

namespace perfhost::capture {

namespace {

bool changes_process(kernel::Record record) {
  const std::uint32_t type = record.type();
  if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) {
    const auto task = kernel::TaskRecord::parse(record);
    return task.pid == task.tid;
  }
  return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
         (type == PERF_RECORD_COMM && (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0);
}

}  // namespace

symbols::Origin own_origin(const kernel::Machine& machine, const symbols::HeldFiles* held) {
  return {.host_name = machine.host_name(),
          .release = machine.release(),
          .architecture = kernel::Machine::architecture(),
          .kernel_build_id = machine.kernel_build_id(),
          .here = machine,
          .paths = {.held = held}};
}

ProcessMaps::ProcessMaps(const std::optional<Host>& host, const kernel::Machine& machine,
                         const unwind::Architecture& architecture, const symbols::HeldFiles* held)
    : origin_(own_origin(machine, held)),
      knowledge_(host, catalog_, origin_, architecture, unwind::Unwinders::Use::recording) {}

// Plugins hear of it later, since the last samples of a process may come after its exit.
void ProcessMaps::note_end(kernel::Record record, std::uint64_t time) {
  constexpr std::uint64_t delay = 2'000'000'000;
  for (; !ended_.empty() && ended_.front().first + delay < time; ended_.pop_front())
    knowledge_.unwinders.end_process(ended_.front().second);
  const std::int32_t pid = record.body().i32();
  if (const auto* process = history_.find_process(pid))
    ended_.emplace_back(time, unwind::id_of_process(pid, *process));
}

void ProcessMaps::play(kernel::Record record, std::uint64_t time) {
  // The kernel unwinds its own code.
  const std::uint32_t type = record.type();
  if (type == PERF_RECORD_KSYMBOL ||
      (type == PERF_RECORD_MMAP && record.mode() != PERF_RECORD_MISC_USER))
    return;
  if ((type == PERF_RECORD_EXIT || type == PERF_RECORD_COMM) && changes_process(record))
    note_end(record, time);
  if (keeps_past_ && changes_process(record) && time != 0) {
    const std::int32_t pid = record.body().i32();  // Each of those starts with it.
    if (const auto* process = history_.find_process(pid)) pasts_[pid].push_back({time, *process});
  }
  const ThreadId thread = builder_.play(record, time);
  if (time != 0 && (type == PERF_RECORD_FORK || type == PERF_RECORD_COMM))
    forget_name(record, thread);
}

// Unwinding needs no names, and the catalog would keep one for each thread that there ever was.
void ProcessMaps::forget_name(kernel::Record record, ThreadId thread) {
  auto& threads = catalog_.threads;
  const ThreadId idle(0);
  if (thread == idle || thread != ThreadId(threads.size() - 1)) return;
  const std::int32_t tid = record.type() == PERF_RECORD_FORK
                               ? kernel::TaskRecord::parse(record).tid
                               : kernel::NameRecord::parse(record).tid;
  history_.task(record.body().i32(), tid).thread = idle;
  threads[threads.back().original].latest = idle;
  threads.pop_back();
}

void ProcessMaps::finish_exec(std::int32_t pid, std::uint64_t program_start) {
  auto& task = history_.task(pid, pid);
  if (task.process->before_exec && task.process->life.program_start == program_start)
    history_.finish_exec(task, 0);
}

void ProcessMaps::keep_past_from(std::uint64_t time) {
  keeps_past_ = true;
  for (auto& [pid, states] : pasts_)
    std::erase_if(states, [time](const Past& past) { return past.end <= time; });
  std::erase_if(pasts_, [](const auto& each) { return each.second.empty(); });
}

ProcessMaps::State ProcessMaps::state_at(std::int32_t pid, std::uint64_t time) const {
  std::uint64_t start = 0;
  if (const auto found = pasts_.find(pid); found != pasts_.end()) {
    for (const auto& [end, process] : found->second) {
      if (time < end) return {&process, start, end};
      start = std::max(start, end);
    }
  }
  const auto* present = history_.find_process(pid);
  return {present != nullptr ? present : &unknown_, start, UINT64_MAX};
}

}  // namespace perfhost::capture
