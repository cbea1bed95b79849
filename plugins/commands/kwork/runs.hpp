// Each time that a handler of an interrupt, a softirq or a work item ran.
#pragma once

#include <array>
#include <optional>
#include <perfhost/analysis.hpp>
#include <set>

#include "support/units.hpp"

namespace perfhost::kwork {

enum class Class : std::uint8_t { irq, softirq, workqueue, sched };

constexpr std::array<std::string_view, 4> class_names = {"irq", "softirq", "workqueue", "sched"};

inline std::string_view name_of(Class kind) {
  return class_names.at(static_cast<std::size_t>(kind));
}

// The value of --kwork.
class Classes {
 public:
  void declare(Options& options, std::string_view usual);
  bool empty() const { return bits_ == 0; }
  bool names(Class kind) const { return (bits_ >> static_cast<unsigned>(kind) & 1) != 0; }
  bool admits(Class kind) const { return empty() || names(kind); }

 private:
  unsigned bits_ = 0;
};

struct Work {
  Class kind;
  std::string name;     // Of the handler, the softirq, the work's function or the thread.
  std::int64_t number;  // Of the interrupt, the softirq or the thread. -1 for a work item.

  auto operator<=>(const Work&) const = default;

  // As in perf: "eth0:24", "(s)TIMER:1" or "(w)vmstat_update".
  std::string label() const;
};

struct Run {
  const Work* work;
  std::int32_t cpu;                     // On which it started.
  std::optional<std::uint64_t> raised;  // When it was first asked for, if that was recorded.
  std::uint64_t start;
  std::uint64_t end = 0;
  std::uint32_t stack = PERFHOST_NO_STACK;
  std::uint64_t interrupted = 0;  // Of a softirq: the time of the handlers that ran within it.

  std::uint64_t runtime() const { return end - start; }
};

struct Recorded {
  Range times{0, 0};            // Of the first and the last tracepoint.
  std::uint64_t unmatched = 0;  // Runs whose end is missing, but not for the end of the recording.
};

// Visits the runs as they end. A thread's stay on a CPU is one too, if `wants_threads`.
// Throws if the recording has none of the classes. The works last as long as `works`.
Recorded read_runs(Recording& recording, const Classes& classes, bool wants_threads,
                   std::set<Work>& works, const std::function<void(const Run&)>& visit);

}  // namespace perfhost::kwork
