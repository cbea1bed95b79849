#include "engine/model/process_history.hpp"

#include "engine/symbols/printable.hpp"

namespace perfhost::profile {
namespace {

// A thread is still sampled for a moment after its exit record, so it is not forgotten at once.
constexpr std::size_t exited_tasks_kept = 4096;

}  // namespace

TaskTable::TaskTable(Catalog& catalog) : catalog_(catalog) {
  const std::string idle_name = "swapper";
  create(0, 0, space_of(0), &idle_name);
}

Task& TaskTable::find_or_create(std::int32_t pid, std::int32_t tid) {
  const auto found = tasks_.find(tid);
  if (found != tasks_.end() && (found->second.pid != -1 || pid == -1)) return found->second;
  return create(pid, tid, space_of(pid));
}

std::shared_ptr<AddressSpace> TaskTable::space_of(std::int32_t pid) {
  const auto found = spaces_.find(pid);
  auto space = found != spaces_.end() && pid != -1 ? found->second.lock() : nullptr;
  return space ? space : std::make_shared<AddressSpace>();
}

ThreadId TaskTable::add_thread(std::int32_t pid, std::int32_t tid, std::string name) {
  catalog_.threads.push_back({pid, tid, std::move(name)});
  return static_cast<ThreadId>(catalog_.threads.size() - 1);
}

ThreadId TaskTable::thread_under_pid(ThreadId thread, std::int32_t pid) {
  const auto [entry, is_new] = under_other_pids_.try_emplace({thread, pid});
  if (is_new) {
    entry->second = add_thread(pid, catalog_.threads[thread].tid, catalog_.threads[thread].name);
    catalog_.threads.back().renamed_to = thread;
  }
  return entry->second;
}

Task& TaskTable::create(std::int32_t pid, std::int32_t tid, std::shared_ptr<AddressSpace> space,
                        const std::string* name) {
  spaces_[pid] = space;
  return tasks_[tid] = {
             .pid = pid,
             .tid = tid,
             .thread = add_thread(pid, tid, name != nullptr ? *name : ":" + std::to_string(tid)),
             .has_name = name != nullptr,
             .space = std::move(space)};
}

// Samples so far keep the old id, and with it what the thread was like then.
Thread& TaskTable::succeed(Task& task) {
  auto& before = catalog_.threads[task.thread];
  auto& after = catalog_.threads.emplace_back(before);
  task.thread = before.renamed_to = static_cast<ThreadId>(catalog_.threads.size() - 1);
  return after;
}

void TaskTable::set_namespaces(const kernel::NamespacesRecord& record) {
  constexpr std::size_t link = 2 * std::size_t{CGROUP_NS_INDEX};
  if (record.links.size() <= link) return;
  auto& thread = succeed(task(record.pid, record.tid));
  thread.cgroup_namespace_device = record.links[link];
  thread.cgroup_namespace_inode = record.links[link + 1];
}

Task& TaskTable::rename(const kernel::NameRecord& record) {
  auto& renamed = task(record.pid, record.tid);
  renamed.has_name = true;
  renamed.has_exited = false;  // An exec by another thread takes over the ended leader's id.
  if (auto name = symbols::printable(std::string(record.name));
      catalog_.threads[renamed.thread].name != name) {
    succeed(renamed).name = std::move(name);
  }
  return renamed;
}

void TaskTable::fork(const kernel::TaskRecord& record, bool inherits_mappings) {
  if (task(record.parent_pid, record.parent_tid).pid != record.parent_pid) {
    // The parent's id was reused, and the records of that were lost.
    create(record.parent_pid, record.parent_tid, space_of(record.parent_pid));
  }
  const auto& parent = task(record.parent_pid, record.parent_tid);
  auto space = record.pid != record.tid ? space_of(record.pid)
               : inherits_mappings      ? std::make_shared<AddressSpace>(*parent.space)
                                        : std::make_shared<AddressSpace>();
  create(record.pid, record.tid, std::move(space),
         parent.has_name ? &catalog_.threads[parent.thread].name : nullptr);
}

void TaskTable::exit(const kernel::TaskRecord& record) {
  const auto ended = tasks_.find(record.tid);
  if (ended == tasks_.end() || std::exchange(ended->second.has_exited, true)) return;
  exited_.push_back(record.tid);
  if (exited_.size() <= exited_tasks_kept) return;
  const auto oldest = tasks_.find(exited_.front());
  exited_.pop_front();
  if (oldest == tasks_.end() || !oldest->second.has_exited) return;
  if (oldest->second.space.use_count() == 1) spaces_.erase(oldest->second.pid);
  recent_slot(oldest->first) = nullptr;
  tasks_.erase(oldest);
}

}  // namespace perfhost::profile
