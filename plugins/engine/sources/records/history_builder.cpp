#include "engine/sources/records/history_builder.hpp"

#include <sys/mman.h>

#include "engine/model/description.hpp"
#include "engine/sources/records/added_frames.hpp"
#include "engine/sources/records/guests.hpp"
#include "engine/sources/records/jit_sources.hpp"
#include "engine/sources/records/wall_clock.hpp"
#include "engine/symbols/jit/jit_records.hpp"
#include "engine/symbols/jit/perf_map.hpp"
#include "engine/symbols/store/added_places.hpp"
#include "os/workload.hpp"

namespace perfhost::sources {

using kernel::Record;

ThreadId HistoryBuilder::known_thread(std::int32_t tid) const {
  const auto* task = history_.find_task(tid);
  return task != nullptr ? task->thread : ThreadId::none();
}

ThreadId HistoryBuilder::play(Record record, std::uint64_t time) {
  switch (record.type()) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      return play_mapping(record, time);
    case PERF_RECORD_COMM:
      return play_name(record, time);
    case PERF_RECORD_FORK:
      return play_fork(record, time);
    case PERF_RECORD_EXIT: {
      const std::int32_t tid = kernel::TaskRecord::parse(record).tid;
      history_.exit(tid);
      return known_thread(tid);
    }
    case PERF_RECORD_NAMESPACES: {
      constexpr std::size_t link = 2 * std::size_t{CGROUP_NS_INDEX};
      const auto [pid, tid, links] = kernel::NamespacesRecord::parse(record);
      if (links.size() > link)
        history_.set_cgroup_namespace(history_.task(pid, tid), links[link], links[link + 1]);
      return known_thread(tid);
    }
    case PERF_RECORD_KSYMBOL: {
      const auto symbol = kernel::KernelSymbolRecord::parse(record);
      const auto added = added_frame_of(record);
      auto mapping = added ? added_mapping(*added, symbol.start) : files_.generated_mapping(symbol);
      if (symbol.removed) mapping.file = unknown_file;
      if (added) history_.note_added_frames();
      history_.map_module(symbol.start, mapping);
      break;
    }
    case PERF_RECORD_CGROUP: {
      const auto cgroup = kernel::CgroupRecord::parse(record);
      catalog_.cgroups.try_emplace(cgroup.id, cgroup.path);
      break;
    }
    default:
      break;
  }
  return ThreadId::none();
}

// Each unwinder's frames are one file's.
model::Mapping HistoryBuilder::added_mapping(const unwind::AddedFrame& frame, std::uint64_t start) {
  const auto name = "[" + std::string(frame.unwinder) + "]";
  auto known = unwinders_.find(name);
  if (known == unwinders_.end()) {
    symbols::ScriptFinder finder;
    if (const auto* about = extras_.description) finder = {about->name, about->command};
    const auto& clock = files_.wall_clock();
    const kernel::Date end = clock.latest(clock.last_sample_time());
    model::File file{name, name, std::make_unique<symbols::AddedPlaces>(std::move(finder), end),
                     PERFHOST_FILE_JIT};
    file.is_added = true;
    known = unwinders_.emplace(name, files_.add(std::move(file), "unwinder " + name)).first;
  }
  auto& places = static_cast<symbols::AddedPlaces&>(*catalog_.files[known->second].binary);
  return {start + 1, places.add({frame.name, {frame.path, frame.line}}) - start, known->second};
}

ThreadId HistoryBuilder::play_name(Record record, std::uint64_t time) {
  const auto [pid, tid, name] = kernel::NameRecord::parse(record);
  const bool is_workload =
      catalog_.threads[history_.task(pid, tid).thread].name == kernel::Workload::name_before_exec;
  auto& task = history_.rename(pid, tid, name);
  if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) == 0) return task.thread;
  if (auto& life = task.process->life; is_workload && life.start == 0) life.start = time;
  history_.begin_exec(task, time);
  return task.thread;
}

ThreadId HistoryBuilder::play_fork(Record record, std::uint64_t time) {
  // The flag marks a process that ran before the recording.
  const bool is_new = (record.misc() & PERF_RECORD_MISC_FORK_EXEC) == 0;
  const auto& task = history_.fork(kernel::TaskRecord::parse(record), time, is_new);
  if (extras_.jits != nullptr && task.pid == task.tid && !task.process->jits.empty()) {
    extras_.jits->inherit(task.pid, time, *task.process);
    history_.mark_changed(task, time);
  }
  return task.thread;
}

ThreadId HistoryBuilder::play_mapping(Record record, std::uint64_t time) {
  const auto mapping = kernel::MappingRecord::parse(record);
  if (model::is_guest_mode(record.mode())) {
    if (extras_.guests != nullptr) extras_.guests->map(mapping, record.mode());
    history_.mark_kernel_changed();
  } else if (record.mode() != PERFHOST_MODE_KERNEL) {
    auto& task = history_.task(mapping.pid, mapping.tid);
    auto& process = *task.process;
    const auto code = extras_.dates_mappings ? files_.user_mapping(mapping, time, process.life)
                                             : files_.user_mapping(mapping);
    if (auto* jits = extras_.jits) {
      if (symbols::is_jit_dump(mapping.path)) jits->attach_dump(mapping, time, process);
      if ((mapping.protection & PROT_EXEC) != 0 && symbols::may_hold_jit_code(mapping))
        jits->attach_perf_map(mapping.pid, process);
    }
    history_.map(task, mapping.start, code, time);
    return task.thread;
  } else if (mapping.path.starts_with(kernel::kernel_name)) {
    history_.map_kernel(mapping.start, files_.kernel_mapping(mapping));
  } else if (mapping.path.starts_with('/') || mapping.path.starts_with('[')) {
    history_.map_module(mapping.start, files_.module_mapping(mapping));
  }
  return known_thread(mapping.tid);
}

void HistoryBuilder::play_switch(Record record, const kernel::Trailer& origin, std::uint64_t time) {
  const bool is_start = record.type() == PERF_RECORD_ITRACE_START;
  const bool is_out = !is_start && (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  const bool names_thread = is_start || (is_out && record.type() == PERF_RECORD_SWITCH_CPU_WIDE);
  model::TimeSlice slice{origin.pid, origin.tid, time, !is_out || names_thread};
  if (auto body = record.body(); names_thread && body.rest().size() >= 8) {
    slice.pid = body.i32();
    slice.tid = body.i32();
  }
  if (slice.pid != -1) history_.task(slice.pid, slice.tid);
  if (origin.cpu != -1) history_.add_time_slice(origin.cpu, slice);
}

}  // namespace perfhost::sources
