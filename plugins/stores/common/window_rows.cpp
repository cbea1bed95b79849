#include "stores/common/window_rows.hpp"

#include <algorithm>

#include "stores/common/schema.hpp"
#include "support/units.hpp"

namespace perfhost::stores {

WindowRows::WindowRows(const Window& window)
    : ids(window.profile),
      start(static_cast<std::uint32_t>(window.start / nanoseconds_a_second)),
      end(static_cast<std::uint32_t>((window.end + nanoseconds_a_second - 1) /
                                     nanoseconds_a_second)) {
  if (window.end < window.start) throw Error("a window ends before it starts");
  if (window.end / nanoseconds_a_second >= end_of_time)
    throw Error("a window ends in the year 2100 or later");

  auto sums = window.profile.sums;
  std::ranges::sort(sums, {}, [&](const StoredSum& sum) {
    return std::pair(ids.series[sum.series], ids.stacks[sum.stack]);
  });
  for (const auto& sum : sums) {
    if (parts.empty() || ids.series[parts.back().series] != ids.series[sum.series])
      parts.push_back({sum.series});
    auto& part = parts.back();
    if (part.rows.empty() || ids.stacks[part.rows.back().stack] != ids.stacks[sum.stack])
      part.rows.push_back({sum.stack, 0, 0});
    part.rows.back().samples += sum.samples;
    part.rows.back().period += sum.period;
    part.samples += sum.samples;
    part.period += sum.period;
  }
}

}  // namespace perfhost::stores
