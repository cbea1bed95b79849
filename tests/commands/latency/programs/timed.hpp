#pragma once

#include <cstdint>
#include <ctime>

[[gnu::always_inline]] inline std::uint64_t now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

// Each function that is timed gives the time that it saw pass.
[[gnu::always_inline]] inline std::uint64_t nap(long microseconds) {
  const std::uint64_t start = now();
  const timespec length{0, 1000 * microseconds};
  nanosleep(&length, nullptr);
  return now() - start;
}

extern "C" [[gnu::visibility("default")]] std::uint64_t in_library(long microseconds);
