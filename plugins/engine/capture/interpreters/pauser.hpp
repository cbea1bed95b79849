#pragma once

#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "engine/capture/interpreters/list_plan.hpp"
#include "engine/capture/interpreters/pause_timers.hpp"
#include "engine/capture/sample/unwinding_link.hpp"
#include "system/paused_thread.hpp"
#include "system/processes.hpp"

namespace perfhost::capture {

// Without BPF, an interpreter's frames can be read only while its thread stands still. This pauses
// each busy one now and then. It is attached for no longer than a pause, so signals, debuggers and
// set-user-id programs work as usual.
//
// It has a thread on each CPU, which takes that CPU as a timer fires. One on another CPU would come
// microseconds later, and find the thread at its next system call more often than is fair.
class Pauser {
 public:
  using Note = std::function<void(const std::string&)>;

  // The pauses stand for the samples of that event. This and `add` throw std::system_error.
  Pauser(const kernel::Machine& machine, const perf_event_attr& event, UnwindingLink& link,
         Note note);
  ~Pauser();

  void add(std::span<const int> tids, const Interpreter& program);

 private:
  using Clock = std::chrono::steady_clock;

  struct Held {
    TargetThread thread;
    Interpreter program;
    kernel::PausedThread paused;
    Clock::time_point since;
  };

  void run(PauseTimers::Ring& ring, const std::stop_token& stop);
  void wait(const PauseTimers::Ring& ring, const std::list<Held>& held) const;
  std::optional<Interpreter> take_turn(int tid, const kernel::ThreadState& state);
  void end_turn(int tid, std::chrono::nanoseconds rest);
  void pause(TargetThread thread, std::list<Held>& held);
  std::chrono::nanoseconds read(const Held& held);
  bool try_to_finish(Held& held);

  const kernel::Machine& machine_;
  perf_event_attr event_;
  std::chrono::nanoseconds period_;
  UnwindingLink& link_;
  Note note_;
  PauseTimers timers_;
  std::atomic<bool> has_paused_ = false;

  std::mutex mutex_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Interpreter> programs_;  // By their keys.
  std::deque<std::pair<std::uint64_t, std::uint64_t>> keys_;                 // From the oldest.
  std::map<int, Clock::time_point> next_turns_;                              // By thread.

  kernel::FileDescriptor end_;
  std::vector<std::jthread> threads_;
};

}  // namespace perfhost::capture
