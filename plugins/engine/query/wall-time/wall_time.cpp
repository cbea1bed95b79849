#include "engine/query/wall-time/wall_time.hpp"

#include <algorithm>

#include "engine/events/wait_events.hpp"

namespace perfhost::query {
namespace {

constexpr perfhost_wait in_state(std::uint32_t state) {
  return {.state = state, .waker_thread = PERFHOST_NO_THREAD, .waker_stack = PERFHOST_NO_STACK};
}

// It then ends within the last of the ranges that it meets.
void keep_part_within(std::span<const Range> times, std::uint64_t& time, std::uint64_t& period) {
  const std::uint64_t start = time - std::min(time, period);
  std::uint64_t inside = 0;
  std::uint64_t last_end = 0;
  for (const auto range : times) {
    const std::uint64_t end = std::min(time, range.last);
    if (end <= std::max(start, range.first)) continue;
    inside += end - std::max(start, range.first);
    last_end = std::max(last_end, end);
  }
  if (inside == 0) return;
  time = last_end;
  period = std::min(period, inside);
}

}  // namespace

std::unique_ptr<WallTime> WallTime::of(model::SampleSource& source) {
  const auto& all = source.events();
  const auto find = [&](std::string_view name) {
    const auto found = std::ranges::find(all, name, &events::Event::name);
    return found != all.end() ? static_cast<std::uint32_t>(found - all.begin()) : no_id;
  };
  Events found{0, find(events::blocked_time), find(events::runnable_time),
               find(events::wait_ended)};
  // perf's own has only the first, and no true times.
  if (found.blocked == no_id || found.runnable == no_id) return nullptr;
  const auto& first = all.front().attributes;
  if (first.type != PERF_TYPE_SOFTWARE || first.config > PERF_COUNT_SW_TASK_CLOCK)
    found.all = found.blocked;
  return std::unique_ptr<WallTime>(new WallTime(source, found));
}

bool WallTime::is_merged_away(std::uint32_t event) const {
  return settings_.merges_waits && event != events_.all &&
         (event == events_.blocked || event == events_.runnable || event == events_.wakeup);
}

perfhost_wait WallTime::blocked_wait(const model::Batch& batch, std::uint32_t row) {
  auto wait = in_state(PERFHOST_STATE_BLOCKED);
  StackId waker_stack = no_stack;
  if (const auto found = wakeups_.find({batch.time[row], batch.period[row]});
      found != wakeups_.end()) {
    waker_stack = found->second.stack;
    const auto& site = sites_.at(waker_stack);
    wait.waker_stack = site.interrupt != no_stack ? site.interrupt : site.stack;
    if (site.interrupt == no_stack) wait.waker_thread = found->second.thread;
    wakeups_.erase(found);
  }
  wait.reason = sites_.reason_for(batch.stack[row], waker_stack);
  return wait;
}

void WallTime::charge_waiting_function(model::Batch& batch, std::uint32_t row) {
  if (settings_.runtime_frames && batch.stack[row] != no_stack) return;
  const auto& site = sites_.at(batch.stack[row]);
  batch.stack[row] = site.stack;
  batch.location[row] = site.location;
  batch.ip[row] = site.address;
}

void WallTime::apply(model::Batch& batch, std::span<const Range> times, model::Batch& scratch) {
  batch.wait.assign(batch.count, in_state(PERFHOST_STATE_RUNNING));
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    auto& event = batch.event[row];
    if (event == events_.wakeup)
      wakeups_[{batch.time[row] + 1, batch.period[row]}] = {batch.thread[row], batch.stack[row]};
    // Time in the kernel that the user could not sample.
    if (event == events_.all && event != events_.blocked && batch.ip[row] == 0 &&
        batch.stack[row] == no_stack && settings_.merges_waits)
      charge_waiting_function(batch, row);
    if (event != events_.blocked && event != events_.runnable) continue;
    batch.wait[row] =
        event == events_.blocked ? blocked_wait(batch, row) : in_state(PERFHOST_STATE_RUNNABLE);
    keep_part_within(times, batch.time[row], batch.period[row]);
    if (!settings_.merges_waits) continue;
    event = events_.all;
    charge_waiting_function(batch, row);
  }
  if (settings_.merges_waits)
    batch.keep_rows([&](std::uint32_t row) { return batch.event[row] != events_.wakeup; }, scratch);
}

}  // namespace perfhost::query
