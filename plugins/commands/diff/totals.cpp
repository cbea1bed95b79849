#include "totals.hpp"

#include <fmt/format.h>

#include <cmath>

namespace perfhost::diff {
namespace {

std::string describe_count(const std::string& event, std::uint64_t count) {
  const bool is_time = event.starts_with("cpu-clock") || event.starts_with("task-clock");
  if (!is_time) return fmt::to_string(count);
  const auto milliseconds = static_cast<double>(count) / 1e6;
  return milliseconds < 1000 ? fmt::format("{:.2f} ms", milliseconds)
                             : fmt::format("{:.3f} s", milliseconds / 1000);
}

// NaN for an event that either recording lacks.
double percent_of_change(const Weight& before, const Weight& after) {
  if (before.period == 0 || after.samples == 0) return NAN;
  return 100 * (static_cast<double>(after.period) / static_cast<double>(before.period) - 1);
}

}  // namespace

void add_totals(const Comparison& comparison, TableBuilder& table) {
  const auto& wholes = comparison.wholes;
  const auto add_total = [&](const std::string& name, const std::string& heading,
                             const Weight& whole) {
    table.caption +=
        fmt::format("{:<15} {}", heading + ":", describe_count(comparison.event, whole.period));
    table.facts->add_column(name, heading, PERFHOST_COLUMN_UNSIGNED).add_integer(whole.period);
  };
  add_total("baseline_total", "Baseline total", wholes.front());
  for (std::size_t file = 1; file < wholes.size(); ++file) {
    const auto numbered = [&](const std::string& name, char mark) {
      return wholes.size() > 2 ? fmt::format("{}{}{}", name, mark, file) : name;
    };
    table.caption += '\n';
    add_total(numbered("total", '_'), numbered("Total", '/'), wholes[file]);
    const double change = percent_of_change(wholes.front(), wholes[file]);
    if (!std::isnan(change)) table.caption += fmt::format(" ({:+.2f}%)", change);
    table.facts
        ->add_column(numbered("total_change", '_'), numbered("Change", '/'),
                     PERFHOST_COLUMN_PERCENT)
        .add_percent(change);
  }
  table.caption += "\n\n";
}

}  // namespace perfhost::diff
