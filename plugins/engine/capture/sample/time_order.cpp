#include "engine/capture/sample/time_order.hpp"

#include <algorithm>
#include <utility>

#include "engine/capture/sample/stack_pieces.hpp"

namespace perfhost::capture {

std::span<const perfdata::TimedRecord> TimeOrder::release(std::string& round,
                                                          std::uint64_t settled) {
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(released_));
  const std::uint64_t limit = std::max(latest_time_, settled);
  round.reserve(sizeof(std::string));  // Records must not be inside the string object itself.
  std::swap(rounds_[1], rounds_[0]);
  std::swap(rounds_[0], round);
  round.clear();
  std::size_t timed = waiting_.size();
  kernel::for_each_record(rounds_[0], [&](kernel::Record record) {
    waiting_.push_back({0, record.data()});
    if (record.type() == stack_piece_record) return;  // It stays with the sample that follows.
    const std::uint64_t time = events_.time_of(record);
    for (; timed < waiting_.size(); ++timed) waiting_[timed].time = time;
    latest_time_ = std::max(latest_time_, time);
  });
  std::ranges::stable_sort(waiting_, {}, &perfdata::TimedRecord::time);
  const std::span released(
      waiting_.begin(),
      std::ranges::upper_bound(waiting_, limit, {}, &perfdata::TimedRecord::time));
  released_ = released.size();
  return released;
}

}  // namespace perfhost::capture
