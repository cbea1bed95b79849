#pragma once

#include <deque>
#include <memory>

#include "kernel/records.hpp"
#include "profile/address_space.hpp"
#include "profile/catalog.hpp"

namespace perfhost::profile {

// A thread as it is at the current time of the recording.
struct Task {
  std::int32_t pid = -1;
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

  // Makes up a nameless task if the recording has not mentioned it. Valid until the next call.
  Task& task(std::int32_t pid, std::int32_t tid) {
    const auto found = tasks_.find(tid);
    if (found != tasks_.end() && (found->second.pid != -1 || pid == -1)) [[likely]] {
      return found->second;
    }
    return create(pid, tid, space_of(pid));
  }

  Task& rename(const kernel::NameRecord& record);
  void fork(const kernel::TaskRecord& record, bool inherits_mappings);
  void exit(const kernel::TaskRecord& record);

 private:
  std::shared_ptr<AddressSpace> space_of(std::int32_t pid);
  Task& create(std::int32_t pid, std::int32_t tid, std::shared_ptr<AddressSpace> space,
               const std::string* name = nullptr);
  ThreadId add_thread(std::int32_t pid, std::int32_t tid, std::string name);

  Catalog& catalog_;
  boost::unordered_flat_map<std::int32_t, Task> tasks_;
  boost::unordered_flat_map<std::int32_t, std::weak_ptr<AddressSpace>> spaces_;  // By pid.
  std::deque<std::int32_t> exited_;
};

}  // namespace perfhost::profile
