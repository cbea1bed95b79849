#include "engine/query/windows/window_sums.hpp"

#include "support/content_ids.hpp"

namespace perfhost::windows {

std::uint32_t WindowSums::series(const Series& series) {
  const auto [entry, is_new] = series_.try_emplace(series, profile_.series.size());
  if (is_new) profile_.series.push_back(series);
  return entry->second;
}

std::uint32_t WindowSums::frame(const StoredFrame& frame) {
  const auto [entry, is_new] = frames_.try_emplace(content_id(frame), profile_.frames.size());
  if (is_new) profile_.frames.push_back(frame);
  return entry->second;
}

std::uint32_t WindowSums::stack(std::span<const std::uint32_t> innermost_first) {
  std::uint32_t node = CallTree::root;
  for (std::size_t index = innermost_first.size(); index-- != 0;)
    node = tree_.callee(node, innermost_first[index]);
  return stacks_.get(node, [&] { return profile_.add_stack(innermost_first); });
}

void WindowSums::add(std::uint32_t series, std::uint32_t stack, Weight weight) {
  const auto [entry, is_new] = sums_.try_emplace({series, stack}, profile_.sums.size());
  if (is_new) profile_.sums.push_back({.series = series, .stack = stack});
  auto& sum = profile_.sums[entry->second];
  sum.samples += weight.samples;
  sum.period += weight.period;
}

std::uint64_t count_samples(const StoredProfile& profile) {
  std::uint64_t count = 0;
  for (const auto& sum : profile.sums) count += sum.samples;
  return count;
}

}  // namespace perfhost::windows
