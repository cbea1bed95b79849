#include "engine/capture/waits/thread_times.hpp"

#include <algorithm>

namespace perfhost::capture {

using Kind = WaitSamples::Kind;

void ThreadTimes::add(TargetThread thread, bool is_blocked, std::uint64_t time) {
  threads_[thread.tid] = {thread.pid, is_blocked ? State::blocked : State::starting, time, true};
}

// It leaves its CPU once more, for good.
void ThreadTimes::end(std::int32_t tid, std::uint64_t time, std::string& out) {
  constexpr std::size_t most_ended = 4096;
  fill_in_running(tid, threads_[tid], time, out);
  threads_[tid] = {.state = State::ended};
  ended_.push_back(tid);
  if (ended_.size() <= most_ended) return;
  const auto oldest = threads_.find(ended_.front());
  if (oldest != threads_.end() && oldest->second.state == State::ended) threads_.erase(oldest);
  ended_.pop_front();
}

void ThreadTimes::revive(std::int32_t tid) {
  if (is_in(State::ended, tid)) threads_.erase(tid);
}

bool ThreadTimes::is_in(State state, std::int32_t tid) const {
  const auto found = threads_.find(tid);
  return found != threads_.end() && found->second.state == state;
}

void ThreadTimes::note_running(std::int32_t tid, std::uint64_t period) {
  // Until its first switch, there is nothing to take that from.
  if (auto& own = threads_[tid]; settings_.fills_in_kernel_time && own.since != 0)
    own.unsampled -= static_cast<std::int64_t>(period);
}

// What the switches show and the clock does not was spent in the kernel. A little is chance.
void ThreadTimes::fill_in_running(std::int32_t tid, Thread& thread, std::uint64_t time,
                                  std::string& out) const {
  constexpr std::int64_t least = 2'000'000;
  if (!settings_.fills_in_kernel_time || thread.state != State::running || thread.since == 0)
    return;
  thread.unsampled += static_cast<std::int64_t>(length_of_wait(thread, time));
  thread.since = time;
  if (thread.unsampled < least) return;
  samples_.append(samples_.make({.pid = thread.pid, .tid = tid, .cpu = -1}, {}), Kind::running,
                  time, static_cast<std::uint64_t>(std::exchange(thread.unsampled, 0)), out);
}

void ThreadTimes::wake_early(std::int32_t tid, std::uint64_t time) {
  if (const auto found = threads_.find(tid); found != threads_.end()) found->second.woken_at = time;
}

void ThreadTimes::note_sample(TargetThread thread, std::string_view sample) {
  auto& own = threads_[thread.tid];
  if (own.state == State::ended) return;
  own.state = State::running;
  own.sample = sample;
}

void ThreadTimes::leave_cpu(TargetThread thread, bool is_preempted, std::uint64_t time,
                            std::string& out) {
  auto& own = threads_[thread.tid];
  if (own.state == State::ended) return;
  fill_in_running(thread.tid, own, time, out);
  // A thread is preempted about where the clock last found it, but blocks anywhere.
  if (own.state != State::running || (!settings_.has_switch_samples && !is_preempted))
    own.sample.clear();
  own.pid = thread.pid;
  own.state = is_preempted ? State::runnable : State::blocked;
  own.since = time;
  const bool is_in_pause = time < link_.sampling_start || time >= link_.sampling_end;
  own.is_charged = !settings_.has_switch_samples || !own.sample.empty() ||
                   (is_in_pause && !settings_.covers_all);
  own.failed_looks = 0;
  std::erase_if(own.looks, [time](const Look& look) { return look.start < time; });
}

std::uint64_t ThreadTimes::length_of_wait(const Thread& thread, std::uint64_t time) const {
  const std::uint64_t start = std::max<std::uint64_t>(thread.since, link_.sampling_start);
  const std::uint64_t end = std::min<std::uint64_t>(time, link_.sampling_end);
  return thread.is_charged && end > start ? end - start : 0;
}

void ThreadTimes::charge(std::int32_t tid, Thread& thread, std::uint64_t time,
                         std::string& out) const {
  const std::uint64_t length = length_of_wait(thread, time);
  thread.since = std::max(thread.since, time);
  if (length == 0) return;
  for (auto& look : thread.looks) {
    if (look.end <= time) thread.sample = std::move(look.sample);
  }
  std::erase_if(thread.looks, [time](const Look& look) { return look.start <= time; });
  samples_.append(
      thread.sample.empty() ? samples_.make({.pid = thread.pid, .tid = tid, .cpu = -1}, {})
                            : thread.sample,
      thread.state == State::blocked ? Kind::blocked : Kind::runnable, time, length, out);
}

void ThreadTimes::wake(std::int32_t tid, const std::string& waker, std::uint64_t time,
                       std::string& out) {
  auto& own = threads_.at(tid);
  if (const std::uint64_t length = length_of_wait(own, time))
    samples_.append(waker, Kind::wakeup, time - 1, length, out);
  charge(tid, own, time, out);
  own.state = State::runnable;
}

void ThreadTimes::enter_cpu(std::int32_t tid, std::uint64_t time, std::string& out) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  auto& own = found->second;
  if (own.state == State::running || own.state == State::ended) return;
  if (constexpr std::uint64_t way_off = 100'000;
      own.state == State::blocked && own.woken_at != 0 && own.since - own.woken_at < way_off)
    own.state = State::runnable;
  own.woken_at = 0;
  charge(tid, own, time, out);
  if (settings_.has_switch_samples || own.state == State::blocked) own.sample.clear();
  own.state = State::running;
}

// One that is starting may be outside the target, and never be heard of.
void ThreadTimes::settle(std::uint64_t time, std::string& out) {
  for (auto& [tid, thread] : threads_) {
    fill_in_running(tid, thread, time, out);
    if (thread.state == State::blocked || thread.state == State::runnable)
      charge(tid, thread, time, out);
  }
}

bool ThreadTimes::look_for_stacks(std::uint64_t now, const Looker& look) {
  // The records are behind, so one that was busy then may have blocked since.
  constexpr std::uint64_t lately = 300'000'000;
  constexpr std::size_t most_looks = 64;
  constexpr int most_failures = 3;
  bool is_any_busy = false;
  for (auto& [tid, thread] : threads_) {
    const std::uint64_t waited = now - std::min(now, thread.since);
    const bool is_blocked = thread.state == State::blocked && thread.is_charged;
    const bool is_busy = !settings_.has_switch_samples && thread.state != State::ended &&
                         thread.pid != 0 && (!is_blocked || waited < lately);
    const bool lacks_stack = is_blocked && thread.sample.empty() && thread.looks.empty() &&
                             thread.failed_looks < most_failures;
    is_any_busy = is_any_busy || (is_busy && thread.state != State::starting);
    if ((!is_busy && !lacks_stack) || thread.looks.size() == most_looks) continue;
    if (auto found = look({thread.pid, tid}, is_blocked ? waited : 0)) {
      thread.looks.push_back(std::move(*found));
    } else {
      ++thread.failed_looks;
    }
  }
  return is_any_busy;
}

}  // namespace perfhost::capture
