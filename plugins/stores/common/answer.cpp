#include "stores/common/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "support/content_ids.hpp"

namespace perfhost::stores {

namespace {

// The indexes of `values`, in the order of the values.
std::vector<std::uint32_t> order_of(const auto& values) {
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t index) -> auto& { return values[index]; });
  return order;
}

void require_described(const Keys& keys, std::string_view kind) {
  if (keys.undescribed() == 0) return;
  throw Incomplete(
      fmt::format("the store lacks {} of the {} that its samples use", keys.undescribed(), kind));
}

}  // namespace

std::uint32_t Keys::add(std::uint64_t key) {
  const auto [entry, is_new] = numbers_.try_emplace(key, static_cast<std::uint32_t>(keys_.size()));
  if (is_new) {
    keys_.push_back(key);
    is_described_.push_back(false);
  }
  return entry->second;
}

std::uint32_t Keys::describe(std::uint64_t key) {
  const auto found = numbers_.find(key);
  if (found == numbers_.end() || is_described_[found->second]) return no_id;
  is_described_[found->second] = true;
  ++described_;
  return found->second;
}

void Answer::add_sum(std::uint64_t series, std::uint64_t stack, std::uint64_t time,
                     std::uint64_t samples, std::uint64_t period) {
  const StoredSum added{series_keys_.add(series), stack_keys_.add(stack), time, samples, period};
  const auto digest = digest_with(digest_with(0, pack(added.series, added.stack)), time);
  auto& sums = found_.sums;
  const std::uint32_t known = sum_index_.find(digest, [&](std::uint32_t index) {
    const auto& sum = sums[index];
    return sum.stack == added.stack && sum.series == added.series && sum.time == time;
  });
  if (known == no_id) {
    sum_index_.add(digest, static_cast<std::uint32_t>(sums.size()));
    sums.push_back(added);
  } else {
    sums[known].samples += samples;
    sums[known].period += period;
  }
}

void Answer::describe_series(std::uint64_t key, Series series) {
  found_.series.resize(series_keys_.all().size());
  if (const std::uint32_t number = series_keys_.describe(key); number != no_id)
    found_.series[number] = std::move(series);
}

void Answer::describe_stack(std::uint64_t key, std::span<const std::uint64_t> innermost_first) {
  const std::uint32_t number = stack_keys_.describe(key);
  if (number == no_id) return;
  found_stacks_.push_back(number);
  for (const std::uint64_t frame : innermost_first)
    found_.stack_frames.push_back(frame_keys_.add(frame));
  found_.stack_offsets.push_back(found_.stack_frames.size());
}

void Answer::describe_frame(std::uint64_t key, StoredFrame frame) {
  found_.frames.resize(frame_keys_.all().size());
  if (const std::uint32_t number = frame_keys_.describe(key); number != no_id)
    found_.frames[number] = std::move(frame);
}

StoredProfile Answer::finish() && {
  require_described(series_keys_, "series");
  require_described(stack_keys_, "stacks");
  require_described(frame_keys_, "frames");
  const ContentIds ids(found_);
  StoredProfile ordered{.sums = std::move(found_.sums)};

  std::vector<std::uint32_t> new_series(found_.series.size());
  for (const std::uint32_t index : order_of(found_.series)) {
    new_series[index] = static_cast<std::uint32_t>(ordered.series.size());
    ordered.series.push_back(std::move(found_.series[index]));
  }
  std::vector<std::uint32_t> new_frames(found_.frames.size());
  for (const std::uint32_t index : order_of(ids.frames)) {
    new_frames[index] = static_cast<std::uint32_t>(ordered.frames.size());
    ordered.frames.push_back(std::move(found_.frames[index]));
  }
  for (auto& frame : found_.stack_frames) frame = new_frames[frame];
  std::vector<std::uint32_t> new_stacks(found_stacks_.size());
  ordered.stack_frames.reserve(found_.stack_frames.size());
  for (const std::uint32_t index : order_of(ids.stacks))
    new_stacks[found_stacks_[index]] = ordered.add_stack(found_.stack(index));

  for (auto& sum : ordered.sums) {
    sum.series = new_series[sum.series];
    sum.stack = new_stacks[sum.stack];
  }
  std::ranges::sort(ordered.sums, {}, [](const StoredSum& sum) {
    return std::pair(sum.time, pack(sum.series, sum.stack));
  });
  return ordered;
}

}  // namespace perfhost::stores
