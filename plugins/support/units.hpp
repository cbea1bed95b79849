// Sizes, times and ranges as users type them. Each function throws UsageError.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace perfhost {

constexpr std::uint64_t nanoseconds_a_second = 1'000'000'000;

// Both ends are part of it.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = UINT64_MAX;

  bool contains(std::uint64_t number) const { return first <= number && number <= last; }
};

// For the first two, a bare number counts in `bare_unit`, or is refused if that is 0. So is zero.

// Bytes, from "100M" or "4kb". A unit is 1024 of the one before.
std::uint64_t parse_size(std::string_view text, std::uint64_t bare_unit = 0);

// Nanoseconds, from a number and one of ns, us, ms, s, m, h and d.
std::uint64_t parse_duration(std::string_view text, std::uint64_t bare_unit = 0);

// Nanoseconds, from "START,END" in seconds with decimals. Either may be left out.
Range parse_time_range(std::string_view text);

// Such as "0-3,8".
std::vector<Range> parse_ranges(std::string_view list);

}  // namespace perfhost
