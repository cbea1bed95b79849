#pragma once

#include <algorithm>

#include "parcel.hpp"
#include "perf/counter.hpp"

namespace perfhost::agent {

// Ends windows at multiples of their length since 1970, so that those of all machines line up. It
// waits by the monotonic clock, so that setting the date cannot hold a window open.
class WindowClock {
 public:
  explicit WindowClock(std::uint64_t length) : length_(length) {
    begin(kernel::read_clock(CLOCK_REALTIME));
  }

  std::uint64_t start() const { return start_; }
  std::uint64_t end_time() const { return end_time_; }

  Parcel::WindowEnd end_window() {
    Parcel::WindowEnd ended{start_, end_, 0, end_time_};
    const std::uint64_t date = kernel::read_clock(CLOCK_REALTIME);
    const bool has_jumped = date + length_ / 2 < end_ || date >= end_ + length_;
    begin(has_jumped ? date : end_);
    ended.next_start = start_;
    return ended;
  }

  Parcel::WindowEnd end_last_window() const {
    return {start_, std::max(start_ + 1, kernel::read_clock(CLOCK_REALTIME)), 0,
            kernel::read_clock(CLOCK_MONOTONIC)};
  }

 private:
  void begin(std::uint64_t date) {
    start_ = date;
    end_ = (date / length_ + 1) * length_;
    end_time_ = end_ - kernel::read_clock(CLOCK_REALTIME) + kernel::read_clock(CLOCK_MONOTONIC);
  }

  std::uint64_t length_;
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t end_time_ = 0;
};

}  // namespace perfhost::agent
