#include "support/samples/timelines.hpp"

#include <algorithm>
#include <numeric>

#include "support/samples/events.hpp"

namespace perfhost::samples {
namespace {

std::uint64_t median(std::vector<std::uint64_t> values, std::uint64_t otherwise) {
  std::erase(values, 0);
  if (values.empty()) return otherwise;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

std::uint32_t Timelines::add(const perfhost_samples& batch, std::uint32_t row) {
  const std::uint32_t event = batch.event[row];
  const std::uint32_t index = by_event_and_thread_[event].get(batch.thread[row], [&] {
    const auto thread = profile_.thread(batch.thread[row]);
    const auto [entry, is_new] = by_task_.try_emplace({event, thread.pid, thread.tid, thread.name},
                                                      static_cast<std::uint32_t>(all_.size()));
    if (is_new) all_.push_back({event, thread.id});
    return entry->second;
  });
  auto& line = all_[index];
  line.period += batch.period[row];
  line.samples += weight_of(batch, row).samples;
  line.points.push_back(
      {batch.time[row], batch.period[row], batch.stack[row], batch.location[row]});
  return index;
}

std::vector<std::uint32_t> Timelines::busiest_first() const {
  std::vector<std::uint32_t> order(all_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t index) {
    return std::tuple(all_[index].event, ~all_[index].period, index);
  });
  return order;
}

Timelines::Usual Timelines::usual(std::uint32_t event) const {
  std::span<const Timeline::Point> longest;
  Weight whole;
  std::uint64_t point_count = 0;
  for (auto task = by_task_.lower_bound({event, INT32_MIN, INT32_MIN, {}});
       task != by_task_.end() && std::get<0>(task->first) == event; ++task) {
    const auto& line = all_[task->second];
    whole += {line.period, line.samples};
    point_count += line.points.size();
    if (line.points.size() > longest.size()) longest = line.points;
  }
  std::vector<std::uint64_t> periods;
  std::vector<std::uint64_t> gaps;
  for (std::size_t index = 0; index < longest.size(); ++index) {
    periods.push_back(longest[index].period);
    if (index != 0) gaps.push_back(longest[index].time - longest[index - 1].time);
  }
  Usual result;
  // The median of sums would be the period of many samples.
  result.period = whole.samples > point_count
                      ? std::max<std::uint64_t>(whole.period / whole.samples, 1)
                      : median(std::move(periods), result.period);
  result.nanoseconds = counts_nanoseconds(profile_.event(event))
                           ? result.period
                           : median(std::move(gaps), result.nanoseconds);
  return result;
}

}  // namespace perfhost::samples
