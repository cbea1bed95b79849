// Pairs each return with its entry.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/units.hpp"

namespace perfhost::calls {

// A thread has reached a probe.
struct Hit {
  std::uint64_t time;
  std::int32_t pid;
  std::int32_t tid;
  std::uint32_t roles;
  std::uint64_t sp;
  std::uint64_t caller;
  std::uint64_t goroutine;  // These two are 0 outside Go.
  std::uint64_t stack_end;
  std::string_view record;
};

struct Call {
  Range time;
  std::uint64_t own_time;  // Without the calls inside it.
  std::int32_t tid;        // 0 if it ended in another thread.
  std::string entry_record;

  std::uint64_t duration() const { return time.last - time.first; }
};

// Periods of time, which may overlap.
class Periods {
 public:
  Periods() = default;
  explicit Periods(std::vector<Range> ranges);

  bool meets(Range time) const;

 private:
  std::vector<Range> ranges_;  // In order, and apart.
};

// A call is known by where its return address lies. So one that an exception or longjmp has left
// pairs with nothing, and is forgotten when another takes that place.
class CallMatcher {
 public:
  // `gaps` are when records were lost. A return and the next entry may both be missing there.
  explicit CallMatcher(const Periods& gaps) : gaps_(gaps) {}

  std::optional<Call> take(const Hit& hit);  // In time order.

  std::uint64_t unfinished() const { return abandoned_ + open_.size(); }
  std::uint64_t in_gaps() const { return in_gaps_; }

 private:
  using Pair = std::pair<std::uint64_t, std::uint64_t>;
  enum class State : std::uint8_t { running, in_tail_call, restarting };

  struct OpenCall {
    std::uint64_t start;
    std::uint64_t caller;
    std::int32_t tid;
    std::uint64_t timed_before;
    std::string record;
    State state = State::running;
  };

  static bool goes_on(const OpenCall& call, const Hit& hit);
  std::uint64_t& timed_in_task_of(const Hit& hit);
  std::optional<Call> finish(OpenCall call, const Hit& hit);

  const Periods& gaps_;
  boost::unordered_flat_map<std::pair<std::int32_t, Pair>, OpenCall> open_;
  boost::unordered_flat_map<Pair, std::uint64_t> timed_;  // By thread or goroutine.
  std::uint64_t abandoned_ = 0;
  std::uint64_t in_gaps_ = 0;
};

}  // namespace perfhost::calls
