#pragma once

#include <deque>
#include <optional>
#include <perfhost/profile.hpp>
#include <unordered_map>

namespace perfhost::sched {

// A thread for all its life, under its name of the moment.
struct Task {
  std::uint32_t index;  // Dense, from 0.
  std::int32_t tid;
  std::int32_t pid;
  std::int32_t parent_tid = -1;
  std::string name;
  std::uint32_t thread = UINT32_MAX;  // The profile's id, if it knows the task.
  bool has_ended = false;
  std::optional<std::int32_t> priority = {};  // The kernel's, as of its last switch or wakeup.

  bool is_idle() const { return tid == 0; }
};

// Makes room for what is kept by a task's index or a CPU's number.
template <typename Value>
Value& slot(std::vector<Value>& values, std::size_t index) {
  if (values.size() <= index) values.resize(index + 1);
  return values[index];
}

// Payloads give a task's id and short name. The profile adds its process, parent and full name.
class Tasks {
 public:
  explicit Tasks(const Profile& profile) : profile_(profile) {}

  void learn_threads(const Samples& samples);

  Task& running(std::int32_t tid, std::uint32_t sampled_thread);
  Task& named(std::int32_t tid, std::string_view name);
  void forget(std::int32_t tid) { by_tid_.erase(tid); }  // The id now stands for another task.

  // Gives each task its last name.
  const std::deque<Task>& conclude();

 private:
  Task& find(std::int32_t tid);

  Profile profile_;
  std::deque<Task> all_;
  std::unordered_map<std::int32_t, Task*> by_tid_;
  std::vector<Thread> threads_;  // By id.
  std::unordered_map<std::int32_t, std::vector<std::uint32_t>> threads_by_tid_;
};

}  // namespace perfhost::sched
