// What each task and CPU did, and when. Times are in nanoseconds.
#pragma once

#include <perfhost/profile.h>

#include <array>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace perfhost::timechart {

enum class Activity : std::uint8_t {
  running,
  runnable,
  blocked,
  sleeping,
  idle,
  frequency,
  read,
  write,
  receive,
  send,
  sync,
  poll,
  failed
};

// The style sheet has a class of each name.
constexpr auto activity_names = std::to_array<std::string_view>(
    {"running", "runnable", "blocked", "sleeping", "idle", "frequency", "read", "write", "receive",
     "send", "sync", "poll", "failed"});

constexpr std::string_view name_of(Activity activity) {
  return activity_names.at(static_cast<std::size_t>(activity));
}

struct Span {
  Activity activity;
  std::uint64_t start;
  std::uint64_t end;
  std::int32_t cpu = -1;
  // The depth of an idle state, a frequency in kHz, a call's bytes, or a failed one's errno.
  std::uint64_t amount = 0;
  std::uint32_t stack = PERFHOST_NO_STACK;

  std::uint64_t length() const { return end - start; }
};

// A thread for all its life.
struct Task {
  std::int32_t tid;
  std::int32_t pid;
  std::string name;  // The last of `names`.
  std::set<std::string, std::less<>> names;
  std::vector<Span> states;
  std::vector<Span> calls;  // Of input and output.
};

struct Cpu {
  std::vector<Span> idles;
  std::vector<Span> frequencies;
};

struct Wakeup {
  std::uint64_t time;
  const Task* waker;  // Null for an interrupt.
  const Task* woken;
};

struct Chart {
  Chart() = default;
  Chart(Chart&&) noexcept = default;  // A copy's wakeups would point to the original's tasks.

  std::uint64_t start = UINT64_MAX;
  std::uint64_t end = 0;
  std::deque<Task> tasks;  // In the order in which they were met.
  std::map<std::int32_t, Cpu> cpus;
  std::vector<Wakeup> wakeups;
};

}  // namespace perfhost::timechart
