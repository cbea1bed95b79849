#include "engine/sources/records/wall_clock.hpp"

#include <algorithm>

#include "perf/counter.hpp"

namespace perfhost::sources {
namespace {

using kernel::Date;
using perfdata::Feature;

// Keeps the sums of a damaged file's times from overflowing.
std::int64_t bounded(std::uint64_t time) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(time, INT64_MAX / 4));
}

std::int64_t drift_over(std::int64_t duration) { return std::abs(duration) / 2000; }

}  // namespace

WallClock::WallClock(const perfdata::Metadata& metadata, const symbols::Origin& origin)
    : is_of_this_machine_(!metadata.events.empty() && !origin.host_name.empty() &&
                          !origin.is_another_host()),
      epoch_([this] { return find_epoch(); }) {
  if (!metadata.events.empty()) attributes_ = metadata.events.front().attributes;
  // An archive may have dropped the fraction.
  if (origin.time.tv_sec > 0)
    modified_ = kernel::date_of(origin.time) + (origin.time.tv_nsec == 0 ? kernel::second : 0);
  if (auto times = metadata.feature(Feature::sample_times); times && times->rest().size() >= 16) {
    first_ = times->u64();
    last_ = times->u64();
  }
  if (auto pair = metadata.feature(Feature::clock_reference); pair && pair->rest().size() >= 24) {
    pair->u64();  // The version and the clock.
    const std::int64_t date = bounded(pair->u64());
    stated_ = {date - bounded(pair->u64()), 0};
  }
}

// Unless the recording says, take it to be of this boot. If it is not, that makes it too late, and
// the date of its file is then the better bound.
std::optional<WallClock::Epoch> WallClock::find_epoch() const {
  if (stated_ || !is_of_this_machine_) return stated_;
  const Date date = -kernel::event_clock_offset(attributes_, CLOCK_REALTIME);
  const std::int64_t age = bounded(kernel::read_clock(CLOCK_REALTIME)) - date - bounded(first_);
  if (age < 0) return std::nullopt;
  const std::int64_t since_written =
      modified_ == INT64_MAX ? 60 * kernel::second : date + bounded(first_) + age - modified_;
  return Epoch{date, kernel::millisecond + drift_over(first_ != 0 ? age : since_written)};
}

// The recorder was still writing when it took its last sample.
Date WallClock::latest_by_file(std::uint64_t time) const {
  if (modified_ == INT64_MAX || time >= last_) return modified_;
  const std::int64_t before_last = bounded(last_ - time);
  return modified_ +
         std::min<std::int64_t>(0, kernel::file_time_lag + drift_over(before_last) - before_last);
}

Date WallClock::latest(std::uint64_t time) const {
  if (time == 0) time = first_;
  const auto& epoch = epoch_.get();
  if (time == 0) return modified_;
  return std::min(latest_by_file(time),
                  epoch ? epoch->date + bounded(time) + epoch->error : INT64_MAX);
}

Date WallClock::earliest(std::uint64_t time) const {
  const auto& epoch = epoch_.get();
  if (stated_) return stated_->date + bounded(time);
  const Date by_clock = epoch ? epoch->date + bounded(time) - epoch->error : INT64_MAX;
  if (by_clock <= latest_by_file(time)) return epoch ? by_clock : 0;
  // A recorder may take long to finish its file.
  constexpr std::int64_t longest_ending = 600 * kernel::second;
  return last_ != 0 ? latest_by_file(time) - longest_ending : 0;
}

symbols::Lifetime WallClock::lifetime(std::uint64_t start) const {
  // Whatever a process does last, such as writing its perf map, an event with a frequency sees.
  constexpr std::uint64_t unseen = 100 * kernel::millisecond;
  const bool sees_all = attributes_.freq && attributes_.sample_freq >= 99 && last_ != 0 &&
                        attributes_.type != PERF_TYPE_TRACEPOINT && !attributes_.exclude_user;
  return {earliest(start), sees_all ? latest(last_ + unseen) : modified_, start == 0};
}

}  // namespace perfhost::sources
