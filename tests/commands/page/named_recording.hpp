#pragma once

#include <cstring>

#include "support/synthetic_recording.hpp"

namespace perfhost::test {

// A recording of stacks that are given by their names, the outermost first.
class NamedRecording : public SyntheticRecording {
 public:
  using Stack = std::vector<std::string>;
  static constexpr std::uint64_t millisecond = 1'000'000;

  NamedRecording() { with_stacks = true; }

  // The name of a frame that an unwinder added. Any other is a function of the kernel.
  static std::string added(const std::string& name, const std::string& unwinder,
                           const std::string& path = "", int line = 0) {
    return name + '\0' + unwinder + '\0' + path + '\0' + std::to_string(line);
  }

  // A sample each millisecond.
  void run(int count, const Stack& stack, std::uint32_t pid = 1, std::uint32_t tid = 0) {
    for (; count != 0; --count) add(millisecond, stack, pid, tid);
  }

  // As --off-cpu of 1.0 stored it: one sample at its end.
  void wait(std::uint64_t milliseconds, const Stack& stack) {
    add(milliseconds * millisecond, stack, 1, 0);
  }

  // With the command line and the period that it would have.
  std::string off_cpu_file() {
    feature(11, std::string("\1\0\0\0\20\0\0\0--off-cpu\0\0\0\0\0\0\0", 24));
    auto bytes = file();
    constexpr std::size_t period_offset = 104 + 8 + 16;  // The header, an id and two fields.
    std::memcpy(&bytes[period_offset], &millisecond, sizeof(millisecond));
    return bytes;
  }

 protected:
  // Gives the time at its end.
  std::uint64_t pass(std::uint64_t period) { return time_ += period; }

  void add(SyntheticSample made, const Stack& stack) {
    made.ip = address_of(stack.back());
    made.in_kernel = true;
    for (auto caller = stack.rbegin() + 1; caller != stack.rend(); ++caller)
      made.callers.push_back(address_of(*caller) + (is_added(*caller) ? 0 : 4));
    sample(made);
  }

 private:
  void add(std::uint64_t period, const Stack& stack, std::uint32_t pid, std::uint32_t tid) {
    add({.time = pass(period), .pid = pid, .tid = tid, .period = period}, stack);
  }

  static bool is_added(const std::string& name) { return name.find('\0') != std::string::npos; }

  std::uint64_t address_of(const std::string& name) {
    const std::uint64_t first = is_added(name) ? 0xffffffffffe81000 : 0x1000;
    const auto [entry, is_new] = addresses_.try_emplace(name, first + 0x100 * addresses_.size());
    if (is_new) function(entry->second, name);
    return entry->second;
  }

  std::map<std::string, std::uint64_t> addresses_;
  std::uint64_t time_ = 5'000'000'000;
};

// With the events of --off-cpu. It is process 1 that waits.
class WallTimeRecording : public NamedRecording {
 public:
  WallTimeRecording() { event_names = {"cpu-clock", "offcpu-time", "runnable-time", "wakeup"}; }

  // For the last so many milliseconds. Without a stack of its own, the waker is not known.
  void was_blocked(std::uint64_t milliseconds, const Stack& stack, std::uint32_t waker = 0,
                   const Stack& waker_stack = {}) {
    const std::uint64_t now = pass(0);
    const std::uint64_t period = milliseconds * millisecond;
    if (!waker_stack.empty())
      add({.time = now - 1, .pid = waker, .period = period, .event = 3}, waker_stack);
    add({.time = now, .period = period, .event = 1}, stack);
  }

  void was_runnable(std::uint64_t milliseconds, const Stack& stack) {
    add({.time = pass(0), .period = milliseconds * millisecond, .event = 2}, stack);
  }

  void idle(std::uint64_t milliseconds) { pass(milliseconds * millisecond); }
};

}  // namespace perfhost::test
