#pragma once

#include <perfhost/analysis.hpp>

#include "choices.hpp"
#include "tasks.hpp"

namespace perfhost::sched {

enum class Kind : std::uint8_t {
  context_switch,
  waking,  // The start of a wakeup, on the waker's CPU.
  wakeup,  // Its end: the task is on a run queue.
  first_wakeup,
  runtime,
  migration,
  fork,
  other
};

struct SchedEvent {
  Kind kind;
  std::uint64_t time;
  std::int32_t cpu;
  std::uint32_t stack;
  const Task& current;            // In a switch, the task that leaves the CPU.
  const Task& subject;            // The task that comes in, is woken, has run or moves.
  std::string_view subject_name;  // As the kernel gave it.
  std::uint64_t state = 0;
  std::uint64_t runtime = 0;
  std::int32_t from_cpu = 0;
  std::int32_t to_cpu = 0;
};

// The state in which a task leaves a CPU, as in ps.
char letter_of(std::uint64_t state);

// The scheduler's tracepoints in a recording.
class Events {
 public:
  // Throws if the recording has no context switches.
  Events(const Host& host, const TraceSource& source, const NameSources& names = {});

  const Profile& profile() const { return profile_; }
  bool has(Kind kind) const;
  bool has_priorities() const;
  bool has_stacks() const { return has_stacks_; }
  std::int32_t cpu_count() const { return cpu_count_; }  // It grows if the recording does not say.

  // In time order. Returns all tasks, under their last names.
  const std::deque<Task>& read(const std::function<void(const SchedEvent&)>& visit);

 private:
  struct Layout {
    Kind kind = Kind::other;
    std::vector<std::uint32_t> fields;  // The indexes of those that are read.
    std::optional<std::uint32_t> current_priority = {};
    std::optional<std::uint32_t> subject_priority = {};
  };

  Layout layout_of(const Event& event) const;
  void decode(const Sample& sample, const std::function<void(const SchedEvent&)>& visit);

  Recording recording_;
  Profile profile_;
  Tasks tasks_;
  std::vector<Layout> layouts_;  // By event.
  bool has_stacks_ = false;
  std::int32_t cpu_count_ = 0;
};

}  // namespace perfhost::sched
