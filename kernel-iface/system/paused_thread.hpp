#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

namespace perfhost::kernel {

struct ThreadRegisters {
  std::array<std::uint64_t, 33> values{};  // By the numbers that samples use.
  std::uint64_t instruction = 0;
  std::uint64_t stack_pointer = 0;
  std::uint64_t thread_pointer = 0;
};

// Has the calling thread run on that CPU, and take it from others as soon as it wakes, as far as an
// ordinary user may ask for that.
void preempt_on(int cpu);

// Stops a thread for a moment with ptrace, unseen by its parent. It never waits, since a thread
// may take any time to stop. All calls must come from one thread, whose end lets the other go too.
class PausedThread {
 public:
  enum class State : std::uint8_t { stopping, stopped, free };

  // Throws std::system_error, with EAGAIN while Ctrl-Z is stopping us. The status of our own child
  // is left for whoever started it.
  PausedThread(int pid, int tid, bool is_own_child);

  State poll();
  // These two are for one that has stopped. One that is killed meanwhile must be polled on.
  std::optional<ThreadRegisters> registers() const;
  State resume();

 private:
  struct Release {
    void operator()(std::atomic<int>* count) const { --*count; }
  };

  std::unique_ptr<std::atomic<int>, Release> counted_;
  int pid_;
  int tid_;
  bool is_own_child_;
  int signal_ = 0;  // It stopped on its way to this one.
};

}  // namespace perfhost::kernel
