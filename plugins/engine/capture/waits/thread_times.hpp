#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <functional>
#include <optional>

#include "engine/capture/open/target.hpp"
#include "engine/capture/sample/unwinding_link.hpp"
#include "engine/capture/waits/wait_samples.hpp"

namespace perfhost::capture {

// Follows each thread from running to blocked to runnable, and writes a sample at the end of each
// stretch off its CPU. All is told to it in time order.
class ThreadTimes {
 public:
  struct Settings {
    bool has_switch_samples;  // The kernel samples each thread that leaves its CPU.
    bool covers_all;
    bool fills_in_kernel_time;  // The clock may not sample it.
  };

  ThreadTimes(const WaitSamples& samples, const UnwindingLink& link, Settings settings)
      : samples_(samples), link_(link), settings_(settings) {}

  // Of one that is there before any record, or that has just been made.
  void add(TargetThread thread, bool is_blocked, std::uint64_t time);
  void end(std::int32_t tid, std::uint64_t time, std::string& out);
  void revive(std::int32_t tid);  // Its id is in use again.

  // The sample is for its next wait, if that can be told by it.
  void note_sample(TargetThread thread, std::string_view sample);
  void note_running(std::int32_t tid, std::uint64_t period);  // Of a sample of the first event.
  void leave_cpu(TargetThread thread, bool is_preempted, std::uint64_t time, std::string& out);
  // It may be woken while it is still on its way off the CPU.
  void wake_early(std::int32_t tid, std::uint64_t time);
  void wake(std::int32_t tid, const std::string& waker, std::uint64_t time, std::string& out);
  void enter_cpu(std::int32_t tid, std::uint64_t time, std::string& out);
  // Charges those that still wait up to this time.
  void settle(std::uint64_t time, std::string& out);

  // Goes on where another has stopped.
  void take_over(ThreadTimes& earlier) {
    threads_ = std::move(earlier.threads_);
    ended_ = std::move(earlier.ended_);
  }
  // Visits the samples that are kept for waits which have not ended.
  void for_each_sample(const auto& visit) const {
    for (const auto& [tid, thread] : threads_) {
      visit(thread.sample);
      for (const auto& look : thread.looks) visit(look.sample);
    }
  }

  bool knows(std::int32_t tid) const { return threads_.contains(tid); }
  bool is_blocked(std::int32_t tid) const { return is_in(State::blocked, tid); }
  bool is_starting(std::int32_t tid) const { return is_in(State::starting, tid); }

  // A thread's stack, read while it was blocked at some time between these two.
  struct Look {
    std::uint64_t start;
    std::uint64_t end;
    std::string sample;
  };

  // Asks for the stacks that the kernel does not give, with how long each thread has waited. Says
  // whether it should soon be called again.
  using Looker = std::function<std::optional<Look>(TargetThread thread, std::uint64_t waited)>;
  bool look_for_stacks(std::uint64_t now, const Looker& look);

 private:
  enum class State : std::uint8_t { running, starting, runnable, blocked, ended };

  struct Thread {
    std::int32_t pid = 0;
    State state = State::running;
    std::uint64_t since = 0;
    bool is_charged = false;  // Or else it left a CPU or a cgroup that is not recorded.
    std::string sample;
    std::vector<Look> looks;  // Its records come later than these, and say whose they are.
    int failed_looks = 0;
    std::uint64_t woken_at = 0;
    std::int64_t unsampled = 0;  // Its time on a CPU, less the periods of its samples.
  };

  bool is_in(State state, std::int32_t tid) const;
  void fill_in_running(std::int32_t tid, Thread& thread, std::uint64_t time,
                       std::string& out) const;
  std::uint64_t length_of_wait(const Thread& thread, std::uint64_t time) const;
  void charge(std::int32_t tid, Thread& thread, std::uint64_t time, std::string& out) const;

  const WaitSamples& samples_;
  const UnwindingLink& link_;
  Settings settings_;
  boost::unordered_flat_map<std::int32_t, Thread> threads_;
  std::deque<std::int32_t> ended_;
};

}  // namespace perfhost::capture
