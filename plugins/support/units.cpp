#include "support/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <perfhost/options.hpp>
#include <span>
#include <string>

#include "support/text_scanner.hpp"

namespace perfhost {

namespace {

struct Unit {
  std::string_view name;
  std::uint64_t value;
};

std::uint64_t parse_quantity(std::string_view text, std::span<const Unit> units,
                             std::uint64_t bare_unit, std::string_view expected) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  const auto name = text.substr(digits.size());
  const auto found = std::ranges::find_if(
      units, [&](const Unit& unit) { return boost::iequals(unit.name, name); });
  const std::uint64_t unit = name.empty() ? bare_unit : found != units.end() ? found->value : 0;
  if (digits.empty() || unit == 0)
    throw UsageError(fmt::format("expected {}, not '{}'", expected, text));
  const auto count = parse_number<std::uint64_t>(digits);
  if (count == 0) throw UsageError(fmt::format("expected more than 0: '{}' is out of range", text));
  if (count > INT64_MAX / unit) throw UsageError(fmt::format("'{}' is out of range", text));
  return count * unit;
}

// Not through a double, which cannot hold the nanoseconds of a long uptime.
std::uint64_t parse_seconds(std::string_view text) {
  TextScanner parts(text);
  const auto whole = parts.until('.');
  std::string fraction(parts.rest());
  if (fraction.size() > 9) throw UsageError("a time has at most nine decimals");
  fraction.resize(9, '0');
  const auto seconds = whole.empty() ? 0 : parse_number<std::uint64_t>(whole);
  if (seconds >= UINT64_MAX / nanoseconds_a_second)
    throw UsageError(fmt::format("'{}' is out of range", text));
  return seconds * nanoseconds_a_second + parse_number<std::uint64_t>(fraction);
}

}  // namespace

std::uint64_t parse_size(std::string_view text, std::uint64_t bare_unit) {
  constexpr std::uint64_t kilo = 1024;
  constexpr std::uint64_t mega = kilo * kilo;
  constexpr auto units = std::to_array<Unit>({{"B", 1},
                                              {"K", kilo},
                                              {"KB", kilo},
                                              {"M", mega},
                                              {"MB", mega},
                                              {"G", kilo * mega},
                                              {"GB", kilo * mega},
                                              {"T", mega * mega},
                                              {"TB", mega * mega}});
  return parse_quantity(text, units, bare_unit, "a size such as 100M, in B, K, M, G or T");
}

std::uint64_t parse_duration(std::string_view text, std::uint64_t bare_unit) {
  constexpr std::uint64_t second = nanoseconds_a_second;
  constexpr auto units = std::to_array<Unit>({{"ns", 1},
                                              {"us", 1000},
                                              {"ms", 1'000'000},
                                              {"s", second},
                                              {"m", 60 * second},
                                              {"h", 3600 * second},
                                              {"d", 86'400 * second}});
  return parse_quantity(text, units, bare_unit, "a time such as 10ms, in ns, us, ms, s, m, h or d");
}

Range parse_time_range(std::string_view text) {
  TextScanner ends(text);
  const auto first = ends.until(',');
  const Range range{first.empty() ? 0 : parse_seconds(first),
                    ends.done() ? UINT64_MAX : parse_seconds(ends.rest())};
  if (range.last < range.first) throw UsageError("the start is after the end");
  return range;
}

std::vector<Range> parse_ranges(std::string_view list) {
  std::vector<Range> ranges;
  if (list.find(",,") != std::string_view::npos) throw UsageError("the list has an empty place");
  for (const auto& item : split_list(list)) {
    const auto dash = item.find('-');
    const Range range{parse_number<std::uint32_t>(item.substr(0, dash)),
                      parse_number<std::uint32_t>(item.substr(dash + 1))};
    if (range.last < range.first) throw UsageError("the range '" + item + "' is backwards");
    ranges.push_back(range);
  }
  return ranges;
}

}  // namespace perfhost
