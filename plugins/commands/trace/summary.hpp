#pragma once

#include "call.hpp"
#include "engine/model/catalog.hpp"
#include "support/distribution.hpp"

namespace perfhost::trace {

// The counts and times of each thread's calls, and of all.
class Summary {
 public:
  void add(const Call& call);
  void add_fault(const Moment& moment, bool is_major);
  // The thread is on a CPU at that time, and leaves it then if `stops`.
  void note_running(std::int32_t tid, std::uint64_t time, bool stops);
  void note_running(const Moment& moment);  // This one also gives the thread a line.
  void forget_who_runs();                   // A lost record may have said that it stopped.
  std::string text(const model::Catalog& catalog, bool with_errors) const;

 private:
  struct Totals {
    std::uint64_t calls = 0;
    std::map<int, std::uint64_t> errors;
    std::uint64_t timed = 0;
    std::uint64_t sum = 0;
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    double squares = 0;

    std::string row(std::string_view name, bool with_errors) const;
  };

  struct Thread {
    ThreadId id;
    std::uint64_t events = 0;
    std::map<std::string_view, Totals> calls;  // By name, which outlasts an exec into another ABI.
    bool has_called = false;
    std::uint64_t major_faults = 0;
    std::uint64_t minor_faults = 0;
  };

  struct RunTime {
    std::uint64_t sum = 0;
    std::optional<std::uint64_t> last_seen;  // On a CPU that it has not left since.
  };

  struct OverThreads {
    std::uint64_t calls = 0;
    std::uint64_t errors = 0;
    std::uint64_t sum = 0;
    Distribution durations;
  };

  std::string extras_of(std::int32_t tid, const Thread& thread) const;
  std::string text_over_threads() const;

  std::map<std::string_view, OverThreads> over_threads_;
  std::map<std::int32_t, Thread> threads_;
  std::map<std::int32_t, RunTime> run_times_;
  std::uint64_t events_ = 0;
};

}  // namespace perfhost::trace
