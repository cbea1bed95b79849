// Times, in nanoseconds. A date counts them from 1970, as the times of files do.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <ctime>

namespace perfhost::kernel {

using Date = std::int64_t;

constexpr std::int64_t millisecond = 1'000'000;
constexpr std::int64_t second = 1000 * millisecond;
// A file's time is that of the last timer tick, so it can be this much too early.
constexpr std::int64_t file_time_lag = 10 * millisecond;

inline Date date_of(const timespec& time) {
  constexpr std::int64_t limit = INT64_MAX / second - 1;
  const std::int64_t seconds = time.tv_sec;
  return (seconds > limit ? limit : seconds < -limit ? -limit : seconds) * second + time.tv_nsec;
}

// What must be added to a reading of `clock` to give one of the clock that stamps an event's
// records.
std::int64_t event_clock_offset(const perf_event_attr& attributes, int clock);

// The time that a record of the event would get now.
std::uint64_t event_time(const perf_event_attr& attributes);

}  // namespace perfhost::kernel
