#include "engine/sources/records/changes.hpp"

namespace perfhost::sources {

std::optional<perfhost_change> change_of(const model::OtherRecord& other, kernel::Record record,
                                         model::ProcessHistory& history) {
  const auto has = [&](std::uint16_t flag) { return (record.misc() & flag) != 0; };
  const auto thread_of = [&](std::int32_t pid, std::int32_t tid) {
    return history.task(pid, tid).thread;
  };
  perfhost_change change{.next_row = other.next_row,
                         .thread = other.subject,
                         .other_thread = PERFHOST_NO_THREAD,
                         .cpu = other.origin.cpu,
                         .time = other.origin.time};
  switch (record.type()) {
    case PERF_RECORD_SWITCH_CPU_WIDE:
      if (auto body = record.body(); body.rest().size() >= 8) {
        const std::int32_t pid = body.i32();
        change.other_thread = thread_of(pid, body.i32());
      }
      [[fallthrough]];
    case PERF_RECORD_SWITCH:
      change.thread = thread_of(other.origin.pid, other.origin.tid);
      change.kind = !has(PERF_RECORD_MISC_SWITCH_OUT)          ? PERFHOST_CHANGE_SWITCH_IN
                    : has(PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) ? PERFHOST_CHANGE_PREEMPTION
                                                               : PERFHOST_CHANGE_SWITCH_OUT;
      return change;
    case PERF_RECORD_FORK: {
      const auto ids = kernel::TaskRecord::parse(record);
      change.kind = PERFHOST_CHANGE_FORK;
      change.other_thread = thread_of(ids.parent_pid, ids.parent_tid);
      return change;
    }
    case PERF_RECORD_EXIT: {
      const auto ids = kernel::TaskRecord::parse(record);
      change.kind = PERFHOST_CHANGE_EXIT;
      change.thread = thread_of(ids.pid, ids.tid);
      return change;
    }
    case PERF_RECORD_COMM:
      change.kind = has(PERF_RECORD_MISC_COMM_EXEC) ? PERFHOST_CHANGE_EXEC : PERFHOST_CHANGE_RENAME;
      return change;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2: {
      if (record.mode() == PERFHOST_MODE_KERNEL || record.mode() >= PERFHOST_MODE_GUEST_KERNEL)
        break;
      const auto mapped = kernel::MappingRecord::parse(record);
      const auto* mapping = history.task(mapped.pid, mapped.tid).process->space.find(mapped.start);
      change.kind = PERFHOST_CHANGE_MAPPING;
      change.file = mapping != nullptr ? mapping->file : unknown_file;
      change.start = mapped.start;
      change.length = mapped.length;
      change.file_offset = mapped.file_offset;
      return change;
    }
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace perfhost::sources
