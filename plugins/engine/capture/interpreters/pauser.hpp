#pragma once

#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "engine/capture/interpreters/pause_timers.hpp"
#include "engine/capture/sample/unwinding_link.hpp"
#include "support/list_entries.h"
#include "system/paused_thread.hpp"

namespace perfhost::capture {

// Without BPF, an interpreter's frames can be read only while its thread stands still. This pauses
// each busy one now and then, from a thread of its own. It is attached for no longer than a pause,
// so signals, debuggers and set-user-id programs work as usual.
class Pauser {
 public:
  using Note = std::function<void(const std::string&)>;

  // The pauses stand for the samples of that event.
  Pauser(const kernel::Machine& machine, const perf_event_attr& event, UnwindingLink& link,
         Note note);
  ~Pauser();

  // For any thread. `runtime` is the name of its unwinder.
  void add(int pid, const list_key& program, const list_plan& plan, const std::string& runtime);

 private:
  using Clock = std::chrono::steady_clock;

  struct Program {
    list_key key;
    list_plan plan;
    std::string runtime;
  };

  struct Held {
    TargetThread thread;
    const Program* program;
    kernel::PausedThread paused;
    Clock::time_point since;
  };

  void run(const std::stop_token& stop);
  void wait();
  void take_new_processes();
  void pause(TargetThread thread);
  bool try_to_finish(Held& held);
  void refuse(const Program& program, const std::system_error& error);

  const kernel::Machine& machine_;
  perf_event_attr event_;
  std::chrono::nanoseconds period_;
  UnwindingLink& link_;
  Note note_;
  PauseTimers timers_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Program> programs_;  // By their keys.
  std::map<int, Clock::time_point> next_turns_;                          // By thread.
  std::list<Held> held_;
  bool has_paused_ = false;

  std::mutex mutex_;
  std::vector<std::pair<int, Program>> new_processes_;
  kernel::FileDescriptor bell_;
  std::jthread thread_;
};

}  // namespace perfhost::capture
