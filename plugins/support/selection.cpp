#include "support/selection.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <filesystem>
#include <optional>
#include <perfhost/store.hpp>

#include "support/printable.hpp"
#include "support/units.hpp"

namespace perfhost {
namespace {

constexpr std::size_t longest_selection = 1 << 16;
constexpr std::int64_t last_second = UINT32_MAX;  // Stores may keep a time in 32 bits.

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '%') {
      decoded += text[index];
      continue;
    }
    const auto digits = text.substr(index + 1, 2);
    std::uint8_t byte = 0;
    const char* end = digits.data() + digits.size();
    if (digits.size() != 2 || std::from_chars(digits.data(), end, byte, 16).ptr != end)
      throw UsageError("a % in a selection needs two hexadecimal digits: write %25 for a % itself");
    decoded += static_cast<char>(byte);
    index += 2;
  }
  return decoded;
}

// Takes the start of the text if it has that shape, in which each 0 stands for a digit.
std::optional<int> take_number(std::string_view& text, std::string_view shape) {
  if (text.size() < shape.size()) return std::nullopt;
  int number = 0;
  for (std::size_t index = 0; index < shape.size(); ++index) {
    const char each = text[index];
    if (shape[index] == '0' ? each < '0' || each > '9' : each != shape[index]) return std::nullopt;
    if (shape[index] == '0') number = 10 * number + (each - '0');
  }
  text.remove_prefix(shape.size());
  return number;
}

// The seconds of "09:26" or "09:26:53".
std::optional<int> take_clock(std::string_view& text) {
  const auto hour = take_number(text, "00");
  const auto minute = take_number(text, ":00");
  const int second = take_number(text, ":00").value_or(0);
  if (!hour || !minute || *hour > 23 || *minute > 59 || second > 59) return std::nullopt;
  return (*hour * 60 + *minute) * 60 + second;
}

// Seconds since 1970, from RFC 3339 with or without the time and the zone.
std::optional<std::int64_t> seconds_of_date(std::string_view text) {
  namespace time = std::chrono;
  const auto year = take_number(text, "0000");
  const auto month = take_number(text, "-00");
  const auto day = take_number(text, "-00");
  if (!year || !month || !day) return std::nullopt;
  const auto date = time::year(*year) / *month / *day;
  if (!date.ok()) return std::nullopt;
  std::int64_t seconds = time::sys_seconds(time::sys_days(date)).time_since_epoch().count();
  if (text.empty()) return seconds;
  if (text.front() != 'T' && text.front() != ' ') return std::nullopt;
  text.remove_prefix(1);
  const auto clock = take_clock(text);
  if (!clock) return std::nullopt;
  seconds += *clock;
  if (text.empty() || text == "Z") return seconds;
  const char sign = text.front();
  text.remove_prefix(1);
  const auto zone = take_clock(text);
  if (!zone || !text.empty() || (sign != '+' && sign != '-')) return std::nullopt;
  return sign == '+' ? seconds - *zone : seconds + *zone;
}

std::optional<std::int64_t> seconds_of(std::string_view text, std::uint64_t now) {
  if (text == "now") return now / nanoseconds_a_second;
  if (const auto seconds = seconds_of_date(text)) return seconds;
  if (text.starts_with('@')) {
    std::int64_t seconds = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + 1, end, seconds);
    return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(seconds) : std::nullopt;
  }
  try {
    return (now - std::min(now, parse_duration(text))) / nanoseconds_a_second;
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::uint64_t parse_moment(std::string_view name, std::string_view text, std::uint64_t now) {
  const auto seconds = seconds_of(text, now);
  if (!seconds) {
    throw UsageError(
        fmt::format("'{}' is no time for {}: write how long ago (90s, 15m, 1h, 7d), a date in UTC "
                    "(2026-03-14, 2026-03-14T09:26), @SECONDS or now",
                    printable(text), name));
  }
  // An `until` of 0 would mean that there is none.
  if (*seconds < (name == "until" ? 1 : 0) || *seconds > last_second)
    throw UsageError(fmt::format("{}={} is not between 1970 and 2106", name, printable(text)));
  return static_cast<std::uint64_t>(*seconds) * nanoseconds_a_second;
}

LabelMatch parse_term(std::string_view term) {
  const std::size_t equals = term.find('=');
  auto name = term.substr(0, equals);
  const bool is_negated = name.ends_with('!');
  if (is_negated) name.remove_suffix(1);
  if (equals == std::string_view::npos || name.empty()) {
    throw UsageError(
        fmt::format("'{}' in the selection is not NAME=VALUE, as service=api is", printable(term)));
  }
  return {percent_decoded(name), percent_decoded(term.substr(equals + 1)), is_negated};
}

// A store refuses a URL with a password. Cut at a "?" in it, its rest would be shown as a
// selection.
std::size_t end_of_credentials(const std::string& name) {
  if (scheme_of(name).empty()) return 0;
  const std::size_t slash = name.find('/', name.find("://") + 3);
  const std::size_t mark = name.rfind('@', slash);
  return mark == std::string::npos || name.substr(0, mark).ends_with('=') ? 0 : mark;
}

}  // namespace

StoreSelection parse_selection(std::string_view text, std::uint64_t now) {
  if (text.size() > longest_selection) throw UsageError("a selection has at most 65536 bytes");
  StoreSelection selection;
  std::optional<std::uint64_t> since;
  std::optional<std::uint64_t> until;
  while (!text.empty()) {
    const auto term = text.substr(0, text.find('&'));
    text.remove_prefix(std::min(term.size() + 1, text.size()));
    if (term.empty()) continue;
    auto match = parse_term(term);
    if (match.name != "since" && match.name != "until") {
      selection.matches.push_back(std::move(match));
      continue;
    }
    auto& bound = match.name == "since" ? since : until;
    if (bound || match.is_negated)
      throw UsageError(fmt::format("a selection takes one {}=TIME", match.name));
    bound = parse_moment(match.name, match.value, now);
  }
  selection.from = since.value_or(0);
  selection.until = until.value_or(0);
  if (until && selection.until <= selection.from) {
    throw UsageError(fmt::format("the selection ends ({}) no later than it starts ({})",
                                 moment_text(selection.until), moment_text(selection.from)));
  }
  return selection;
}

std::string moment_text(std::uint64_t nanoseconds) {
  return fmt::format("{:%FT%TZ}",
                     fmt::gmtime(static_cast<std::time_t>(nanoseconds / nanoseconds_a_second)));
}

StoreName split_store_name(const std::string& name) {
  std::error_code ignored;
  const auto exists = [&](const std::string& path) {
    return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
  };
  const auto cut_at = [&](std::size_t mark) {
    return StoreName{name.substr(0, mark), name.substr(mark + 1)};
  };
  const std::size_t first = name.find('?', end_of_credentials(name));
  if (first == std::string::npos || first == 0 || exists(name)) return {name, {}};
  for (auto mark = first; mark != std::string::npos; mark = name.find('?', mark + 1)) {
    if (exists(name.substr(0, mark))) return cut_at(mark);
  }
  const bool has_terms = name.find('=', first) != std::string::npos;
  return has_terms || !scheme_of(name).empty() ? cut_at(first) : StoreName{name, {}};
}

}  // namespace perfhost
