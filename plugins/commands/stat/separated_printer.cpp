// perf's -x. Scripts split these lines, so nothing in them is quoted.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <perfhost/printer.hpp>
#include <utility>

#include "layout.hpp"
#include "sheet_printer.hpp"
#include "support/printable.hpp"

namespace perfhost::counting {
namespace {

using counts::Aggregation;
using counts::Line;
using counts::Sheet;
using Cells = std::vector<std::string>;

std::string metric_field(const counts::Derived& metric) {
  return std::isnan(metric.value) ? "" : fmt::format("{:.{}f}", metric.value, decimals_of(metric));
}

std::string as_text(std::string name) {
  std::ranges::replace(name, '"', '_');
  return starts_as_formula(name) ? "'" + name : name;
}

class SeparatedPrinter final : public SheetPrinter {
 public:
  SeparatedPrinter(const Style& style, std::string separator)
      : style_(style), separator_(std::move(separator)) {}

  void print_interval(const Sheet& sheet) override {
    has_intervals_ = true;
    print(sheet, {seconds_text(sheet.time.value_or(std::chrono::nanoseconds()), 6)});
  }

  void print_total(const Sheet& sheet, const Overview& overview) override {
    has_deviations_ = overview.seconds.size() > 1;
    print(sheet, has_intervals_ && style_.labels_summary ? Cells{fmt::format("{:>16}", "summary")}
                                                         : Cells{});
  }

 private:
  void print(const Sheet& sheet, const Cells& start) {
    if (style_.metrics_only) {
      print_grid(sheet, start);
    } else {
      for (const auto& [section, line] : lines_in_order(sheet))
        print_line(with_place(start, sheet, section.place, line.cpu_count), line);
    }
    write_to(style_.file, std::exchange(text_, {}));
    flush(style_.file);
  }

  // A thread or a cgroup chooses its own name, which must not add cells.
  std::string as_one_cell(std::string name) const {
    std::ranges::replace_if(
        name, [&](char letter) { return separator_.find(letter) != std::string::npos; }, '_');
    return as_text(std::move(name));
  }

  Cells with_place(Cells cells, const Sheet& sheet, const std::string& place, int cpu_count) const {
    if (sheet.aggregation != Aggregation::whole)
      cells.push_back(sheet.aggregation == Aggregation::thread ? as_one_cell(place) : place);
    if (sheet.has_cpu_counts()) cells.push_back(std::to_string(cpu_count));
    return cells;
  }

  void print_line(const Cells& start, const Line& line) {
    Cells counted = {line.state == Line::State::counted
                         ? fmt::format("{:.{}f}", line.value, line.is_whole_number ? 0 : 2)
                         : std::string(token_for(line.state)),
                     as_text(line.unit), as_text(line.name)};
    if (style_.shows_cgroups) counted.push_back(as_one_cell(line.cgroup));
    if (has_deviations_)
      counted.push_back(fmt::format("{:.2f}%", line.percent_deviation.value_or(0)));
    counted.push_back(std::to_string(line.running));
    counted.push_back(fmt::format("{:.2f}", line.percent_running));
    auto metrics = shown_metrics(line);
    if (metrics.empty()) metrics.push_back({.value = NAN});
    for (const auto& metric : metrics) {
      auto cells = start;
      cells.insert(cells.end(), counted.begin(), counted.end());
      cells.insert(cells.end(), {metric_field(metric), as_text(metric.unit)});
      add(cells);
      std::ranges::fill(counted, "");
    }
  }

  void print_grid(const Sheet& sheet, const Cells& start) {
    const MetricGrid grid(sheet);
    if (grid.headings.empty()) return;
    if (!std::exchange(has_headings_, true)) {
      Cells cells(start.size(), "time");
      if (sheet.aggregation != Aggregation::whole) cells.emplace_back(name_of(sheet.aggregation));
      if (sheet.has_cpu_counts()) cells.emplace_back("cpus");
      std::ranges::transform(grid.headings, std::back_inserter(cells), as_text);
      add(cells);
    }
    for (std::size_t row = 0; row < grid.rows.size(); ++row) {
      auto cells =
          with_place(start, sheet, sheet.sections[row].place, cpu_count_of(sheet.sections[row]));
      std::ranges::transform(grid.rows[row], std::back_inserter(cells), metric_field);
      add(cells);
    }
  }

  void add(const Cells& cells) { text_ += fmt::format("{}\n", fmt::join(cells, separator_)); }

  Style style_;
  std::string separator_;
  std::string text_;
  bool has_intervals_ = false;
  bool has_deviations_ = false;
  bool has_headings_ = false;
};

}  // namespace

std::unique_ptr<SheetPrinter> make_separated_printer(const Style& style, std::string separator) {
  return std::make_unique<SeparatedPrinter>(style,
                                            separator == "\\t" ? "\t" : std::move(separator));
}

}  // namespace perfhost::counting
