#include "durations.hpp"

#include <fmt/format.h>

#include "support/call_event.hpp"

namespace perfhost::latency {
namespace {

std::string duration_text(std::uint64_t nanoseconds) {
  if (nanoseconds < 1000) return fmt::format("{} ns", nanoseconds);
  auto value = static_cast<double>(nanoseconds) / 1000;
  for (const char* unit : {"us", "ms"}) {
    if (value < 999.5) return fmt::format("{:.3g} {}", value, unit);
    value /= 1000;
  }
  return fmt::format("{:.2f} s", value);
}

void add_duration(ColumnBuilder& column, std::uint64_t nanoseconds) {
  column.set_borrowed_label(column.size(), column.keep(duration_text(nanoseconds)));
  column.add_integer(nanoseconds);
}

Event find_call_event(const Profile& profile) {
  for (std::uint32_t id = 0; id < profile.event_count(); ++id) {
    if (const auto event = profile.event(id); event.name.starts_with(call_event_prefix))
      return event;
  }
  throw Error("the recording has no timed calls: make one with 'perfhost latency FUNCTION'");
}

}  // namespace

Durations read_durations(Recording& recording) {
  const auto event = find_call_event(recording.profile());
  Durations durations{std::string(event.name.substr(call_event_prefix.size()))};
  while (const auto samples = recording.read()) {
    for (const auto& sample : *samples) {
      if (sample.event != event.id) continue;
      durations.calls.add(sample.weight);
      durations.total += sample.period;
    }
  }
  return durations;
}

TableBuilder summary_of(const Durations& durations) {
  const auto& calls = durations.calls;
  TableBuilder table;
  table.add_column("calls", "Calls", PERFHOST_COLUMN_UNSIGNED).add_integer(calls.count());
  const auto add = [&](const char* name, const char* heading, std::uint64_t nanoseconds) {
    add_duration(table.add_column(name, heading, PERFHOST_COLUMN_UNSIGNED), nanoseconds);
  };
  if (calls.count() != 0) {
    add("median_ns", "Median", calls.percentile(50));
    add("p90_ns", "p90", calls.percentile(90));
    add("p99_ns", "p99", calls.percentile(99));
    add("longest_ns", "Longest", calls.largest());
    add("total_ns", "Total", durations.total);
  }
  table.add_column("function", "Function").add_text(durations.function);
  return table;
}

TableBuilder histogram_of(const Distribution& calls, bool with_bars) {
  constexpr std::uint64_t longest_bar = 40;
  TableBuilder table;
  auto& firsts = table.add_column("from_ns", "From", PERFHOST_COLUMN_UNSIGNED);
  auto& ends = table.add_column("below_ns", "Below", PERFHOST_COLUMN_UNSIGNED);
  auto& counts = table.add_column("calls", "Calls", PERFHOST_COLUMN_UNSIGNED);
  std::vector<std::uint64_t> heights;
  for (std::uint64_t end = 1; end != 0 && end / 2 <= calls.largest(); end *= 2) {
    const std::uint64_t count = calls.count_between(end / 2, end);
    if (count == 0 && heights.empty()) continue;
    add_duration(firsts, end / 2);
    add_duration(ends, end);
    counts.add_integer(heights.emplace_back(count));
  }
  if (!with_bars || heights.empty()) return table;
  auto& bars = table.add_column("bar", "Distribution");
  const std::uint64_t highest = std::ranges::max(heights);
  // Rounded up, since the rare calls are the ones of interest.
  for (const std::uint64_t height : heights)
    bars.add_text(std::string((height * longest_bar + highest - 1) / highest, '#'));
  return table;
}

}  // namespace perfhost::latency
