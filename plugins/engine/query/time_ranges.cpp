#include "engine/query/time_ranges.hpp"

#include <cmath>
#include <perfhost/options.hpp>

#include "support/text_scanner.hpp"

namespace perfhost::query {
namespace {

double parse_percent(std::string_view text) {
  if (!text.ends_with('%'))
    throw UsageError("expected a percentage, not '" + std::string(text) + "'");
  return parse_number<double>(text.substr(0, text.size() - 1));
}

Range parse_share(std::string_view text, Range whole) {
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

std::vector<Range> parse_time_ranges(std::string_view text, std::optional<Range> whole) {
  std::vector<Range> ranges;
  if (text.find('%') == std::string_view::npos) {
    for (TextScanner words(text); !words.rest().empty();)
      ranges.push_back(parse_time_range(words.word()));
    return ranges;
  }
  if (!whole)
    throw UsageError("the recording does not say when its samples start and end: give seconds");
  for (const auto& share : split_list(text)) ranges.push_back(parse_share(share, *whole));
  return ranges;
}

}  // namespace perfhost::query
