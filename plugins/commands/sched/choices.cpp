#include "choices.hpp"

#include <algorithm>

namespace perfhost::sched {
namespace {

std::uint64_t parse_seconds(std::string_view text) {
  const auto point = std::min(text.find('.'), text.size());
  std::string fraction(text.substr(std::min(point + 1, text.size())));
  if (fraction.size() > 9) throw UsageError("a time has at most nine decimals");
  fraction.resize(9, '0');
  return parse_number<std::uint32_t>(text.substr(0, point)) * std::uint64_t{1'000'000'000} +
         parse_number<std::uint32_t>(fraction);
}

}  // namespace

void Source::declare(Options& options) {
  options.value("input,i", path, "FILE", "The recording (default: perf.data; - is standard input)");
  options.flag("force,f", force, "Read a file that another user owns");
}

void NumberSet::declare(Options& options, std::string_view names, std::string help) {
  options.on_value(names, "LIST", std::move(help), [this](std::string_view list) {
    for (const auto& item : split_list(list)) {
      const auto dash = item.find('-');
      const auto first = parse_number<std::uint32_t>(item.substr(0, dash));
      const auto last = parse_number<std::uint32_t>(item.substr(dash + 1));
      if (first > last) throw UsageError("the range '" + item + "' is backwards");
      ranges_.emplace_back(first, last);
    }
  });
}

bool NumberSet::contains(std::int32_t number) const {
  return std::ranges::any_of(
      ranges_, [&](const auto& range) { return range.first <= number && number <= range.second; });
}

TimeSpan TimeSpan::parse(std::string_view text) {
  const auto comma = std::min(text.find(','), text.size());
  TimeSpan span;
  if (comma != 0) span.start = parse_seconds(text.substr(0, comma));
  if (comma + 1 < text.size()) span.end = parse_seconds(text.substr(comma + 1));
  if (span.start > span.end) throw UsageError("the start is after the end");
  return span;
}

}  // namespace perfhost::sched
