#include "kernel_text.hpp"

#include "support/text_scanner.hpp"

namespace perfhost::ftrace {
namespace {

// From the column before the first '|', which ends in "12.5 us".
std::optional<std::uint64_t> nanoseconds_in(std::string_view column) {
  const auto unit = column.rfind(" us");
  if (unit == column.npos || column.find_first_not_of(' ', unit + 3) != column.npos) return {};
  column = column.substr(0, unit);
  const auto digits = column.substr(column.find_last_not_of("0123456789.") + 1);
  if (digits.empty()) return {};
  TextScanner parts(digits);
  std::uint64_t nanoseconds = parts.number();
  const auto decimals = parts.until('.');
  for (std::size_t place = 0; place < 3; ++place)
    nanoseconds = 10 * nanoseconds + (place < decimals.size() ? decimals[place] - '0' : 0);
  return nanoseconds;
}

}  // namespace

std::optional<TimedCall> parse_timed_call(std::string_view line) {
  TextScanner columns(line);
  const auto nanoseconds = nanoseconds_in(columns.until('|'));
  auto call = columns.rest();
  // The line of a switch between tasks, whose names may hold anything, ends in an id.
  if (!nanoseconds || !(call.ends_with(';') || call.ends_with('}') || call.ends_with("*/")))
    return {};
  if (call.starts_with('}')) call.remove_prefix(std::min(call.size(), sizeof("} /* ") - 1));
  return TimedCall{call.substr(0, call.find_first_of("( ")), *nanoseconds};
}

std::uint64_t count_lost(std::string_view lines) {
  constexpr std::string_view mark = " [LOST ";
  std::uint64_t lost = 0;
  for (auto at = lines.find(mark); at != lines.npos; at = lines.find(mark, at + 1)) {
    if (lines.substr(lines.rfind('\n', at) + 1).starts_with("CPU:"))
      lost += std::max<std::uint64_t>(1, TextScanner(lines.substr(at + mark.size())).number());
  }
  return lost;
}

}  // namespace perfhost::ftrace
