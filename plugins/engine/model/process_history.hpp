#pragma once

#include <array>
#include <deque>
#include <memory>
#include <unordered_map>

#include "abi/records.hpp"
#include "engine/model/address_space.hpp"
#include "engine/model/catalog.hpp"

namespace perfhost::profile {

// A thread as it is at the current time of the recording.
struct Task {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  ThreadId thread = no_id;
  bool has_name = false;
  bool has_exited = false;
  std::shared_ptr<AddressSpace> space;

  struct InternedFrame {
    LocationId location;
    StackId stack;
  };
  std::vector<InternedFrame> last_stack;  // From the root. The next one mostly starts alike.
};

// Follows threads through their forks, renames and exits.
class TaskTable {
 public:
  explicit TaskTable(Catalog& catalog);

  // Makes up a nameless task if the recording has not mentioned it.
  Task& task(std::int32_t pid, std::int32_t tid) {
    auto*& recent = recent_slot(tid);
    if (recent == nullptr || recent->tid != tid || recent->pid == -1) [[unlikely]] {
      recent = &find_or_create(pid, tid);
    }
    return *recent;
  }

  // A sample taken during a context switch or an exit can pair the thread with another pid.
  ThreadId thread_as_sampled(const Task& task, std::int32_t pid) {
    return pid == task.pid ? task.thread : thread_under_pid(task.thread, pid);
  }

  Task& rename(const kernel::NameRecord& record);
  void fork(const kernel::TaskRecord& record, bool inherits_mappings);
  void set_namespaces(const kernel::NamespacesRecord& record);
  void exit(const kernel::TaskRecord& record);

 private:
  Task*& recent_slot(std::int32_t tid) { return recent_[static_cast<std::uint8_t>(tid)]; }
  Task& find_or_create(std::int32_t pid, std::int32_t tid);
  std::shared_ptr<AddressSpace> space_of(std::int32_t pid);
  Task& create(std::int32_t pid, std::int32_t tid, std::shared_ptr<AddressSpace> space,
               const std::string* name = nullptr);
  Thread& succeed(Task& task);
  ThreadId thread_under_pid(ThreadId thread, std::int32_t pid);
  ThreadId add_thread(std::int32_t pid, std::int32_t tid, std::string name);

  Catalog& catalog_;
  std::unordered_map<std::int32_t, Task> tasks_;
  std::array<Task*, 256> recent_{};
  boost::unordered_flat_map<std::int32_t, std::weak_ptr<AddressSpace>> spaces_;  // By pid.
  boost::unordered_flat_map<std::pair<ThreadId, std::int32_t>, ThreadId> under_other_pids_;
  std::deque<std::int32_t> exited_;
};

}  // namespace perfhost::profile
