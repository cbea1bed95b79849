#include "engine/dump/task_tree.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

#include "support/printable.hpp"

namespace perfhost::dump {

TaskTree::TaskTree(perfdata::Reader& reader) {
  add(0, 0).name = "swapper";
  for (auto records = reader.next(); !records.empty(); records = reader.next()) {
    for (const auto& [time, bytes] : records) play({bytes, reader.metadata().order});
  }
}

TaskTree::Task& TaskTree::add(std::int32_t pid, std::int32_t tid) {
  auto space = pid != tid ? find_or_add(pid, pid).space : std::make_shared<model::AddressSpace>();
  return *(latest_[tid] = &tasks_.emplace_back(Task{pid, tid, fmt::format(":{}", tid), space}));
}

TaskTree::Task& TaskTree::find_or_add(std::int32_t pid, std::int32_t tid) {
  const auto found = latest_.find(tid);
  return found != latest_.end() ? *found->second : add(pid, tid);
}

void TaskTree::play(kernel::Record record) {
  if (record.type() == PERF_RECORD_COMM) {
    const auto [pid, tid, name] = kernel::NameRecord::parse(record);
    auto& task = find_or_add(pid, tid);
    task.name = printable(name);
    if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0) *task.space = {};
  } else if (record.type() == PERF_RECORD_FORK) {
    fork(kernel::TaskRecord::parse(record), (record.misc() & PERF_RECORD_MISC_FORK_EXEC) == 0);
  } else if (record.type() == PERF_RECORD_EXIT) {
    const auto found = latest_.find(kernel::TaskRecord::parse(record).tid);
    if (found != latest_.end()) found->second->has_exited = true;
  } else if ((record.type() == PERF_RECORD_MMAP || record.type() == PERF_RECORD_MMAP2) &&
             record.mode() != PERF_RECORD_MISC_KERNEL &&
             record.mode() != PERF_RECORD_MISC_GUEST_KERNEL) {
    map(kernel::MappingRecord::parse(record));
  }
}

// A task that ran before the recording may have been mentioned already, as another's parent.
void TaskTree::fork(const kernel::TaskRecord& ids, bool is_new) {
  auto& parent = find_or_add(ids.parent_pid, ids.parent_tid);
  const auto known = latest_.find(ids.tid);
  if (known != latest_.end() && known->second->parent == nullptr && !known->second->has_exited) {
    const Task* root = &parent;
    while (root->parent != nullptr) root = root->parent;
    if (root != known->second) known->second->parent = &parent;
    return;
  }
  auto& task = add(ids.pid, ids.tid);
  task.parent = &parent;
  if (!parent.name.starts_with(':')) task.name = parent.name;
  if (is_new && ids.pid == ids.tid) *task.space = *parent.space;
}

void TaskTree::map(const kernel::MappingRecord& record) {
  if (record.path == perfdata::unknown_mappings) return;
  const auto letter = [&](std::uint32_t bit, char mark) {
    return (record.protection & bit) != 0 ? mark : '-';
  };
  const FileId source(static_cast<std::uint32_t>(sources_.size()));
  sources_.push_back({printable(record.path),
                      {letter(PROT_READ, 'r'), letter(PROT_WRITE, 'w'), letter(PROT_EXEC, 'x'),
                       (record.flags & MAP_SHARED) != 0 ? 's' : 'p'},
                      record.inode.number});
  const std::uint64_t end = record.start + std::min(record.length, UINT64_MAX - record.start);
  find_or_add(record.pid, record.tid)
      .space->map(record.start, {end, record.file_offset - record.start, source});
}

// As in perf, all hang from the idle task, and are in the order of their ids.
std::vector<TaskTree::Line> TaskTree::lines() const {
  std::map<const Task*, std::vector<const Task*>> children;
  for (const auto& task : tasks_) {
    if (&task != &tasks_.front())
      children[task.parent != nullptr ? task.parent : &tasks_.front()].push_back(&task);
  }
  std::vector<Line> all;
  for (std::vector<Line> pending{{&tasks_.front(), 0}}; !pending.empty();) {
    const auto line = all.emplace_back(pending.back());
    pending.pop_back();
    auto& below = children[line.task];
    std::ranges::stable_sort(below, {}, &Task::tid);
    std::for_each(below.rbegin(), below.rend(),
                  [&](const Task* child) { pending.push_back({child, line.depth + 1}); });
  }
  return all;
}

void TaskTree::write_text(bool with_mappings,
                          const std::function<void(std::string_view)>& write) const {
  write("#      pid      tid     ppid  comm\n");
  for (const auto& line : lines()) {
    const auto& task = *line.task;
    const auto start = fmt::format("  {:8} {:8} {:8} |{}", task.pid, task.tid, line.parent_id(),
                                   std::string(line.depth, ' '));
    write(start + task.name + '\n');
    if (!with_mappings) continue;
    task.space->for_each([&](const model::Mapping& mapping) {
      const auto& [path, access, inode] = sources_[mapping.file];
      write(fmt::format("{:{}}  {:x}-{:x} {} {:08x} {} {}\n", "", start.size(), mapping.start,
                        mapping.end, access, mapping.start + mapping.bias, inode, path));
    });
  }
}

TableBuilder TaskTree::task_table() const {
  TableBuilder table;
  auto& pids = table.add_column("pid", "Pid", PERFHOST_COLUMN_SIGNED);
  auto& tids = table.add_column("tid", "Tid", PERFHOST_COLUMN_SIGNED);
  auto& parents = table.add_column("ppid", "Parent", PERFHOST_COLUMN_SIGNED);
  auto& names = table.add_column("comm", "Command");
  for (const auto& line : lines()) {
    pids.add_integer(static_cast<std::uint64_t>(line.task->pid));
    tids.add_integer(static_cast<std::uint64_t>(line.task->tid));
    parents.add_integer(static_cast<std::uint64_t>(line.parent_id()));
    names.add_borrowed_text(line.task->name);
  }
  return table;
}

// Addresses are text, because many readers of JSON would round them.
TableBuilder TaskTree::mapping_table() const {
  TableBuilder table;
  auto& pids = table.add_column("pid", "Pid", PERFHOST_COLUMN_SIGNED);
  auto& names = table.add_column("comm", "Command");
  auto& starts = table.add_column("start", "Start");
  auto& ends = table.add_column("end", "End");
  auto& accesses = table.add_column("access", "Access");
  auto& offsets = table.add_column("offset", "Offset");
  auto& inodes = table.add_column("inode", "Inode", PERFHOST_COLUMN_UNSIGNED);
  auto& paths = table.add_column("path", "Path");
  for (const auto& line : lines()) {
    if (line.task->pid != line.task->tid) continue;
    line.task->space->for_each([&](const model::Mapping& mapping) {
      const auto& source = sources_[mapping.file];
      pids.add_integer(static_cast<std::uint64_t>(line.task->pid));
      names.add_borrowed_text(line.task->name);
      starts.add_text(fmt::format("{:#x}", mapping.start));
      ends.add_text(fmt::format("{:#x}", mapping.end));
      accesses.add_borrowed_text(source.access);
      offsets.add_text(fmt::format("{:#x}", mapping.start + mapping.bias));
      inodes.add_integer(source.inode);
      paths.add_borrowed_text(source.path);
    });
  }
  return table;
}

}  // namespace perfhost::dump
