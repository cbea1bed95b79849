#include "engine/capture/output/loaded_code.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "engine/capture/output/moved_text.hpp"
#include "engine/symbols/jit/perf_map.hpp"

namespace perfhost::capture {
namespace {

// Files are told apart no further.
constexpr FileId the_program(1);
constexpr FileId a_library(2);

}  // namespace

void LoadedCode::play_task(kernel::Record record) {
  if (record.type() == PERF_RECORD_COMM) {
    if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0)
      processes_[kernel::NameRecord::parse(record).pid] = {.awaits_program = true};
    return;
  }
  const auto task = kernel::TaskRecord::parse(record);
  if (task.pid != task.tid) return;
  processes_.erase(task.pid);
  const auto parent = processes_.find(task.parent_pid);
  if (record.type() == PERF_RECORD_FORK && parent != processes_.end())
    processes_.emplace(task.pid, parent->second);
}

void LoadedCode::map(const kernel::MappingRecord& mapping, bool is_of_image) {
  auto& [code, awaits_program] = processes_[mapping.pid];
  const std::uint64_t end = mapping.start + mapping.length;
  if (is_of_image && (mapping.protection & PROT_EXEC) != 0) {
    code.map(mapping.start,
             {.end = end, .file = std::exchange(awaits_program, false) ? the_program : a_library});
  } else if (const auto* last = code.last_from(end - 1);
             last != nullptr && last->end > mapping.start) {
    code.unmap(mapping.start, end);
  }
}

std::optional<std::uint64_t> LoadedCode::start_of_moved_text(
    const kernel::MappingRecord& mapping) const {
  const auto process = processes_.find(mapping.pid);
  if (!may_be_moved_text(mapping) || process == processes_.end()) return std::nullopt;
  const std::uint64_t end = mapping.start + mapping.length;
  const auto* replaced = process->second.code.last_from(end - 1);
  if (replaced == nullptr || replaced->end <= mapping.start) return std::nullopt;

  MovedText moved(machine_, mapping.pid, mapping.pid);
  // The process has ended. Unlike a library, its program cannot have been unloaded.
  if (moved.mappings().empty() && replaced->file == the_program &&
      symbols::is_anonymous(mapping.path)) {
    return std::max(mapping.start, replaced->start);
  }
  for (const auto& now : moved.mappings()) {
    if (now.start >= end || now.start + now.length <= mapping.start) continue;
    const auto text = moved.original_of(now);
    if (text && text->start < end && text->start + text->length > mapping.start)
      return std::max(mapping.start, text->start);
  }
  return std::nullopt;
}

}  // namespace perfhost::capture
