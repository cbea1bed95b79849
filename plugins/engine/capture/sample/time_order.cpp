#include "engine/capture/sample/time_order.hpp"

#include <algorithm>
#include <utility>

namespace perfhost::capture {

std::span<const perfdata::TimedRecord> TimeOrder::release(std::string& round,
                                                          std::uint64_t settled) {
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(released_));
  const std::uint64_t limit = std::max(latest_time_, settled);
  round.reserve(sizeof(std::string));  // Records must not be inside the string object itself.
  std::swap(rounds_[1], rounds_[0]);
  std::swap(rounds_[0], round);
  round.clear();
  kernel::for_each_record(rounds_[0], [this](kernel::Record record) {
    waiting_.push_back({events_.time_of(record), record.data()});
    latest_time_ = std::max(latest_time_, waiting_.back().time);
  });
  std::ranges::stable_sort(waiting_, {}, &perfdata::TimedRecord::time);
  const std::span released(
      waiting_.begin(),
      std::ranges::upper_bound(waiting_, limit, {}, &perfdata::TimedRecord::time));
  released_ = released.size();
  return released;
}

}  // namespace perfhost::capture
