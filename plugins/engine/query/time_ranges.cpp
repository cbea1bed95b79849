#include "engine/query/time_ranges.hpp"

#include <cmath>
#include <perfhost/options.hpp>

#include "support/text_scanner.hpp"

namespace perfhost::query {
namespace {

// Not through a double, which cannot hold the nanoseconds of a long uptime.
std::uint64_t parse_seconds(std::string_view text) {
  constexpr std::uint64_t second = 1'000'000'000;
  TextScanner parts(text);
  const auto whole = parts.until('.');
  std::string fraction(parts.rest());
  if (fraction.size() > 9) throw UsageError("a time has at most nine decimals");
  fraction.resize(9, '0');
  const auto seconds = whole.empty() ? 0 : parse_number<std::uint64_t>(whole);
  if (seconds >= UINT64_MAX / second)
    throw UsageError("'" + std::string(text) + "' is out of range");
  return seconds * second + parse_number<std::uint64_t>(fraction);
}

TimeRange parse_absolute(std::string_view text) {
  TextScanner ends(text);
  const auto first = ends.until(',');
  return {first.empty() ? 0 : parse_seconds(first),
          ends.done() ? UINT64_MAX : parse_seconds(ends.rest())};
}

double parse_percent(std::string_view text) {
  if (!text.ends_with('%'))
    throw UsageError("expected a percentage, not '" + std::string(text) + "'");
  return parse_number<double>(text.substr(0, text.size() - 1));
}

TimeRange parse_share(std::string_view text, TimeRange whole) {
  const auto split = text.find_first_of("-/");
  double from = parse_percent(text.substr(0, split));
  double to = from;
  if (split != std::string_view::npos && text[split] == '-') {
    to = parse_percent(text.substr(split + 1));
  } else {
    const int slice =
        split != std::string_view::npos ? parse_number<int>(text.substr(split + 1)) : 1;
    to *= slice;
    from *= slice - 1;
  }
  if (std::isunordered(from, to) || from < 0 || from >= to || to > 100) {
    throw UsageError("'" + std::string(text) + "' is not a part of 0%-100%");
  }
  const auto at = [&](double percent) {
    const auto length = static_cast<long double>(whole.last - whole.first);
    return whole.first + static_cast<std::uint64_t>(std::round(length * percent / 100));
  };
  // Neighbouring slices share no sample.
  return {at(from), to == 100 ? whole.last : std::max(at(to), at(from) + 1) - 1};
}

}  // namespace

std::vector<TimeRange> parse_time_ranges(std::string_view text,
                                         const perfdata::Metadata& metadata) {
  std::vector<TimeRange> ranges;
  if (text.find('%') == std::string_view::npos) {
    for (TextScanner words(text); !words.rest().empty();) {
      ranges.push_back(parse_absolute(words.word()));
      if (ranges.back().last < ranges.back().first)
        throw UsageError("a range ends before it starts");
    }
    return ranges;
  }
  auto times = metadata.feature(perfdata::Feature::sample_times);
  const TimeRange whole =
      times && times->rest().size() >= 16 ? TimeRange{times->u64(), times->u64()} : TimeRange{};
  if (whole.last == 0 || whole.last < whole.first) {
    throw UsageError("the recording does not say when its samples start and end: give seconds");
  }
  for (const auto& share : split_list(text)) ranges.push_back(parse_share(share, whole));
  return ranges;
}

}  // namespace perfhost::query
