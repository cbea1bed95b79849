#include "call_matcher.hpp"

#include <algorithm>

#include "roles.hpp"

namespace perfhost::calls {

Periods::Periods(std::vector<Range> ranges) {
  std::ranges::sort(ranges, {}, &Range::first);
  for (const auto range : ranges) {
    if (ranges_.empty() || ranges_.back().last < range.first) ranges_.push_back(range);
    ranges_.back().last = std::max(ranges_.back().last, range.last);
  }
}

bool Periods::meets(Range time) const {
  const auto next = std::ranges::lower_bound(ranges_, time.first, {}, &Range::last);
  return next != ranges_.end() && next->first <= time.last;
}

// False if the hit shows that another call has taken its place.
bool CallMatcher::goes_on(const OpenCall& call, const Hit& hit) {
  if (call.caller != hit.caller) return false;
  if ((hit.roles & role::entry) != 0) return call.state == State::restarting;
  return (hit.roles & role::arrival) == 0 || call.state == State::in_tail_call;
}

std::uint64_t& CallMatcher::timed_in_task_of(const Hit& hit) {
  return timed_[{hit.goroutine != 0 ? hit.pid : hit.tid, hit.goroutine}];
}

std::optional<Call> CallMatcher::finish(OpenCall call, const Hit& hit) {
  const Range time{call.start, std::max(call.start, hit.time)};
  if (gaps_.meets(time)) {
    ++in_gaps_;
    return std::nullopt;
  }
  const bool is_in_one_thread = call.tid == hit.tid;
  const std::uint64_t duration = time.last - time.first;
  auto& timed = timed_in_task_of(hit);
  const std::uint64_t nested =
      is_in_one_thread || hit.goroutine != 0 ? timed - call.timed_before : 0;
  const std::uint64_t own_time = duration - std::min(duration, nested);
  timed += own_time;
  return Call{time, own_time, is_in_one_thread ? hit.tid : 0, std::move(call.record)};
}

std::optional<Call> CallMatcher::take(const Hit& hit) {
  const auto has = [&](std::uint32_t role) { return (hit.roles & role) != 0; };
  const std::uint64_t slot = hit.sp - (has(role::returned) ? sizeof(std::uint64_t) : 0);
  const std::pair key(hit.pid, Pair(hit.goroutine, hit.stack_end - slot));
  auto found = open_.find(key);
  if (found != open_.end() && !goes_on(found->second, hit)) {
    ++abandoned_;
    open_.erase(found);
    found = open_.end();
  }
  if (found == open_.end()) {
    if (!has(role::entry)) return std::nullopt;
    OpenCall call{hit.time, hit.caller, hit.tid, timed_in_task_of(hit), std::string(hit.record)};
    found = open_.emplace(key, std::move(call)).first;
  }
  found->second.state = has(role::restart)     ? State::restarting
                        : has(role::tail_call) ? State::in_tail_call
                                               : State::running;
  if (!has(role::exit)) return std::nullopt;
  auto call = std::move(found->second);
  open_.erase(found);
  return finish(std::move(call), hit);
}

}  // namespace perfhost::calls
