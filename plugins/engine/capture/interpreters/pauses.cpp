#include "engine/capture/interpreters/pauses.hpp"

#include <algorithm>

namespace perfhost::capture {

std::uint64_t time_between_samples(const perf_event_attr& attributes) {
  const std::uint32_t type = attributes.type;
  const bool is_clock = type == PERF_TYPE_SOFTWARE && attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
  const bool is_cycles =
      type == PERF_TYPE_HARDWARE && (attributes.config & UINT32_MAX) == PERF_COUNT_HW_CPU_CYCLES;
  if ((attributes.sample_type & PERF_SAMPLE_TIME) == 0 || attributes.write_backward ||
      attributes.exclude_user || attributes.sample_period == 0)
    return 0;
  if (attributes.freq) return is_clock || is_cycles ? 1'000'000'000 / attributes.sample_freq : 0;
  return is_clock ? attributes.sample_period : 0;
}

void Pauses::add(Pause pause) {
  // The samples of one round come in no order.
  constexpr std::uint64_t longest_round = 1'000'000'000;
  constexpr std::size_t most_bytes = 256 << 20;
  const auto size_of = [](const Pause& each) { return each.stack.size() + each.list.size(); };
  auto shared = std::make_shared<const Pause>(std::move(pause));
  const std::scoped_lock lock(mutex_);
  are_any_ = true;
  bytes_ += size_of(*shared);
  by_age_.push_back(shared.get());
  by_thread_[shared->tid].push_back({std::move(shared)});
  while (!by_age_.empty() &&
         (bytes_ > most_bytes || by_age_.front()->time + longest_round < latest_sample_)) {
    const auto own = by_thread_.find(by_age_.front()->tid);
    bytes_ -= size_of(*by_age_.front());
    by_age_.pop_front();
    own->second.pop_front();
    if (own->second.empty()) by_thread_.erase(own);
  }
}

std::shared_ptr<const Pause> Pauses::take_for(std::int32_t tid, std::uint64_t time,
                                              std::uint64_t used) {
  const std::scoped_lock lock(mutex_);
  const auto own = by_thread_.find(tid);
  if (own == by_thread_.end()) return nullptr;
  latest_sample_ = std::max(latest_sample_, time);
  const auto later = std::ranges::upper_bound(own->second, time, {},
                                              [](const Kept& kept) { return kept.pause->time; });
  if (later == own->second.begin()) return nullptr;
  auto& last = *std::prev(later);
  return std::exchange(last.used, last.used + used) < last.pause->lasts ? last.pause : nullptr;
}

}  // namespace perfhost::capture
