#include "layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace perfhost::counting {

using counts::Derived;

std::vector<PlacedLine> lines_in_order(const counts::Sheet& sheet) {
  std::multimap<std::size_t, PlacedLine> ordered;
  for (const auto& section : sheet.sections) {
    for (const auto& line : section.lines)
      ordered.emplace(sheet.has_cpu_counts() ? 0 : line.row, PlacedLine{section, line});
  }
  std::vector<PlacedLine> lines;
  lines.reserve(ordered.size());
  for (const auto& [row, line] : ordered) lines.push_back(line);
  return lines;
}

std::vector<Derived> shown_metrics(const counts::Line& line) {
  auto metrics = line.derived;
  std::erase_if(metrics, [](const Derived& each) {
    return std::isnan(each.value) && each.kind != Derived::Kind::requested;
  });
  return metrics;
}

MetricGrid::MetricGrid(const counts::Sheet& sheet) : rows(sheet.sections.size()) {
  std::map<std::pair<std::size_t, std::string>, std::size_t> columns;
  for (const auto& [section, line] : lines_in_order(sheet)) {
    auto& row = rows[static_cast<std::size_t>(&section - sheet.sections.data())];
    for (const auto& metric : line.derived) {
      if (metric.kind == Derived::Kind::rate || !metric.is_supported) continue;
      const auto [column, is_new] = columns.try_emplace({line.row, metric.unit}, headings.size());
      if (is_new) {
        // "of all branches" makes no sense without its event.
        auto heading = metric.unit.starts_with("of ") ? line.name + " " + metric.unit : metric.unit;
        if (!line.cgroup.empty()) heading += " in " + line.cgroup;
        if (std::ranges::count(headings, heading) != 0) heading += " (" + line.name + ")";
        headings.push_back(heading);
        for (auto& each : rows) each.push_back({metric.kind, metric.unit, NAN});
      }
      row[column->second] = metric;
    }
  }
}

int cpu_count_of(const counts::Section& section) {
  return std::ranges::max(section.lines, {}, &counts::Line::cpu_count).cpu_count;
}

int decimals_of(const Derived& metric) { return metric.kind <= Derived::Kind::frequency ? 3 : 2; }

std::string_view name_of(counts::Aggregation aggregation) {
  constexpr std::array names = {"",    "cpu",    "core", "cache", "cluster",
                                "die", "socket", "node", "thread"};
  return names.at(static_cast<std::size_t>(aggregation));
}

std::string_view token_for(counts::Line::State state) {
  constexpr std::array tokens = {"", "<not counted>", "<not supported>"};
  return tokens.at(static_cast<std::size_t>(state));
}

std::string seconds_text(std::chrono::nanoseconds time, int width) {
  constexpr std::chrono::seconds second(1);
  return fmt::format("{:{}}.{:09}", time / second, width, (time % second).count());
}

}  // namespace perfhost::counting
