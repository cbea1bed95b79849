#include "engine/sources/hardware-trace/history.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <ranges>

namespace perfhost::decoding {
namespace {

bool covers(const MappedCode& code, std::uint64_t address) {
  return address >= code.start && address < code.end;
}

// The last one that starts by then, or else the first.
auto current(const auto& spans, std::uint64_t time) {
  const auto next =
      std::ranges::partition_point(spans, [time](const auto& span) { return span.start <= time; });
  return next == spans.begin() ? next : next - 1;
}

}  // namespace

const MappedCode* History::Program::find_before(std::uint64_t address, std::uint64_t time) const {
  for (const auto* program = this; program != nullptr; program = program->parent) {
    for (const auto& code : std::views::reverse(program->mappings)) {
      if (covers(code, address) && code.time <= time) return &code;
    }
    time = program->start;
  }
  return nullptr;
}

const MappedCode* History::Program::find_any(std::uint64_t address) const {
  const auto found =
      std::ranges::find_if(mappings, [&](const auto& code) { return covers(code, address); });
  return found != mappings.end() ? &*found : nullptr;
}

History::Program& History::start_program(std::int32_t pid, std::uint64_t time,
                                         const Program* parent) {
  return programs_[pid].emplace_back(Program{time, parent});
}

History::Program& History::program_of(std::int32_t pid) {
  auto& programs = programs_[pid];
  return programs.empty() ? programs.emplace_back() : programs.back();
}

void History::add(kernel::Record record, const kernel::Trailer& origin, std::uint64_t time) {
  switch (record.type()) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      return add_mapping(record, time);
    case PERF_RECORD_COMM: {
      const auto name = kernel::NameRecord::parse(record);
      pids_[name.tid] = name.pid;
      if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0) start_program(name.pid, time, nullptr);
      return;
    }
    case PERF_RECORD_FORK: {
      const auto task = kernel::TaskRecord::parse(record);
      pids_[task.tid] = task.pid;
      if (task.pid != task.tid) return;
      const bool inherits = (record.misc() & PERF_RECORD_MISC_FORK_EXEC) == 0;
      start_program(task.pid, time, inherits ? &program_of(task.parent_pid) : nullptr);
      return;
    }
    case PERF_RECORD_ITRACE_START:
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      return add_switch(record, origin, time);
    default:
      return;
  }
}

void History::add_mapping(kernel::Record record, std::uint64_t time) {
  const auto mapping = kernel::MappingRecord::parse(record);
  const bool is_kernels = record.mode() == PERF_RECORD_MISC_KERNEL;
  if (record.mode() >= PERF_RECORD_MISC_GUEST_KERNEL) return;
  if (!is_kernels && (mapping.protection & PROT_EXEC) == 0) return;
  if (!is_kernels) pids_[mapping.tid] = mapping.pid;
  auto code = mapper_(record);
  code.time = time;
  (is_kernels ? kernel_ : program_of(mapping.pid)).mappings.push_back(code);
}

void History::add_switch(kernel::Record record, const kernel::Trailer& origin, std::uint64_t time) {
  const bool is_out = record.type() != PERF_RECORD_ITRACE_START &&
                      (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  const bool names_thread = record.type() == PERF_RECORD_ITRACE_START ||
                            (is_out && record.type() == PERF_RECORD_SWITCH_CPU_WIDE);
  Turn turn{origin.pid, origin.tid, time, !is_out || names_thread};
  if (auto body = record.body(); names_thread && body.rest().size() >= 8) {
    turn.pid = body.i32();
    turn.tid = body.i32();
  }
  if (turn.pid != -1) pids_[turn.tid] = turn.pid;
  if (origin.cpu == -1) return;
  auto& turns = turns_[origin.cpu];
  // Tracing is turned on for a thread a moment before the switch to it is recorded.
  if (!turns.empty() && !turns.back().has_begun && turn.has_begun) {
    turns.back().pid = turn.pid;
    turns.back().tid = turn.tid;
  }
  turns.push_back(turn);
}

Turn History::turn_at(std::int32_t cpu, std::int32_t tid, std::uint64_t time) const {
  if (const auto turns = turns_.find(cpu); turns != turns_.end()) {
    return *current(turns->second, time);
  }
  const auto pid = pids_.find(tid);
  return {pid != pids_.end() ? pid->second : tid, tid};
}

const MappedCode* History::code_at(std::int32_t pid, std::uint64_t address,
                                   std::uint64_t time) const {
  if (is_in_kernel(address)) return kernel_.find_before(address, never);
  const auto programs = programs_.find(pid);
  if (programs == programs_.end()) return nullptr;
  auto program = current(programs->second, time);
  if (const auto* code = program->find_before(address, time)) return code;
  for (; program != programs->second.end(); ++program) {
    if (const auto* code = program->find_any(address)) return code;
  }
  return nullptr;
}

}  // namespace perfhost::decoding
