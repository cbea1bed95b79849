#include "engine/perfdata/order_queue.hpp"

#include <algorithm>
#include <ranges>

namespace perfhost::perfdata {

namespace {

constexpr Stretch::Key last_of_all{UINT64_MAX, UINT64_MAX};

}  // namespace

void OrderQueue::Line::release_up_to(std::uint64_t time) {
  // A file without rounds asks after every block, while its records pile up.
  if (time < earliest) return;
  earliest = UINT64_MAX;
  if (released.empty()) released = std::vector<Stretch>();  // A large one is not kept.
  const auto count =
      std::ranges::count_if(waiting, [time](const Stretch& each) { return each.time <= time; });
  released.reserve(released.size() + static_cast<std::size_t>(count));
  std::erase_if(waiting, [&](const Stretch& stretch) {
    if (stretch.time <= time) released.push_back(stretch);
    if (stretch.time > time) earliest = std::min(earliest, stretch.time);
    return stretch.time <= time;
  });
  // It merges, and so is quick on the sorted runs that each CPU's records are.
  std::ranges::stable_sort(released, {}, &Stretch::key);
  std::ranges::reverse(released);
}

Stretch::Key OrderQueue::Line::key_after(std::size_t load) const {
  std::size_t passed = 0;
  for (const auto& stretch : std::views::reverse(released)) {
    if (passed >= load) return stretch.key();
    passed += load_of(stretch);
  }
  return last_of_all;
}

void OrderQueue::release_up_to(std::uint64_t time) {
  limit_ = time;
  samples_.release_up_to(time);
  others_.release_up_to(time);
}

// The earliest, if it starts before the one key, and as far as the other.
std::optional<Stretch> OrderQueue::take_samples(Key before, Key cut) {
  auto& whole = samples_.released;
  const bool is_rest =
      !rests_.empty() && (whole.empty() || rests_.top().key() < whole.back().key());
  if (!is_rest && whole.empty()) return std::nullopt;
  auto stretch = is_rest ? rests_.top() : whole.back();
  if (stretch.key() >= before) return std::nullopt;
  is_rest ? rests_.pop() : whole.pop_back();
  if (stretch.last_key() < cut) return stretch;
  const auto head = stretch.take_before(cut, events_.layout(stretch.event), order_);
  stretch.time <= limit_ ? rests_.push(stretch) : samples_.push(stretch);
  return head;
}

std::size_t OrderQueue::take_slice(std::vector<Stretch>& stretches, bool ends_cleanly) {
  // Each CPU's stretch is cut at the end of a slice, so many CPUs need longer ones.
  const std::size_t wanted = std::max(slice_load, 32 * rests_.size());
  const Key end = std::min(samples_.key_after(wanted), others_.key_after(wanted));
  const Key cut = std::min(ends_cleanly ? end : last_of_all, Key{limit_, UINT64_MAX});
  std::size_t load = 0;
  for (auto& others = others_.released;; others.pop_back()) {
    const Key other = others.empty() ? last_of_all : others.back().key();
    while (const auto samples = take_samples(std::min(other, end), std::min(other, cut))) {
      load += load_of(stretches.emplace_back(*samples));
    }
    if (other >= end) break;
    load += load_of(stretches.emplace_back(others.back()));
  }
  if (load != 0) stretches.back().ends_slice = true;
  return load;
}

}  // namespace perfhost::perfdata
