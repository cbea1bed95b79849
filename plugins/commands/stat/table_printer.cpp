// A table for each sheet, through any format plugin.
#include <cmath>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

#include "engine/capture/count/summary.hpp"
#include "layout.hpp"
#include "sheet_printer.hpp"

namespace perfhost::counting {
namespace {

using counts::Line;
using counts::Sheet;

double in_seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

// Fills a table a cell at a time. The first row makes the columns.
class CellFinder {
 public:
  explicit CellFinder(TableBuilder& table) : table_(table) {}

  ColumnBuilder& operator()(const std::string& name,
                            std::uint32_t type = PERFHOST_COLUMN_TEXT) const {
    auto* column = table_.find_column(name);
    return column != nullptr ? *column : table_.add_column(name, name, type);
  }

  void start_row(const Sheet& sheet, const std::string& place, int cpu_count) const {
    const auto& cell = *this;
    if (sheet.time) cell("time", PERFHOST_COLUMN_REAL).add_real(in_seconds(*sheet.time));
    if (sheet.aggregation != counts::Aggregation::whole)
      cell(std::string(name_of(sheet.aggregation))).add_text(place);
    if (sheet.has_cpu_counts())
      cell("cpus", PERFHOST_COLUMN_SIGNED).add_integer(static_cast<std::uint64_t>(cpu_count));
  }

 private:
  TableBuilder& table_;
};

class TablePrinter final : public SheetPrinter {
 public:
  TablePrinter(const Style& style, const Host& host, std::string format)
      : style_(style), printer_(host, {.format = std::move(format), .file = style.file}) {}

  void print_interval(const Sheet& sheet) override {
    printer_.print(table_of(sheet, false).build());
    flush(style_.file);
  }

  void print_total(const Sheet& sheet, const Overview& overview) override {
    auto table = table_of(sheet, overview.seconds.size() > 1);
    table.caption = "Performance counter stats for " + overview.subject;
    table.facts = std::make_unique<TableBuilder>();
    const CellFinder fact(*table.facts);
    fact("runs", PERFHOST_COLUMN_UNSIGNED).add_integer(overview.seconds.size());
    fact("seconds_elapsed", PERFHOST_COLUMN_REAL)
        .add_real(counts::Spread::of(overview.seconds).mean);
    if (overview.times && overview.seconds.size() == 1) {
      fact("seconds_user", PERFHOST_COLUMN_REAL).add_real(in_seconds(overview.times->user));
      fact("seconds_system", PERFHOST_COLUMN_REAL).add_real(in_seconds(overview.times->system));
    }
    printer_.print(table.build());
  }

  void finish() override { printer_.finish(); }

 private:
  TableBuilder table_of(const Sheet& sheet, bool with_deviations) const {
    TableBuilder table;
    const CellFinder cell(table);
    if (style_.metrics_only) {
      const MetricGrid grid(sheet);
      for (std::size_t row = 0; row < grid.rows.size() && !grid.headings.empty(); ++row) {
        cell.start_row(sheet, sheet.sections[row].place, cpu_count_of(sheet.sections[row]));
        for (std::size_t column = 0; column < grid.headings.size(); ++column) {
          cell(grid.headings[column], PERFHOST_COLUMN_REAL).add_real(grid.rows[row][column].value);
        }
      }
      return table;
    }
    for (const auto& [section, line] : lines_in_order(sheet)) {
      auto metrics = shown_metrics(line);
      if (metrics.empty()) metrics.push_back({.value = NAN});
      for (const auto& metric : metrics) {
        cell.start_row(sheet, section.place, line.cpu_count);
        add_counts(cell, line, &metric == metrics.data(), with_deviations);
        cell("metric_value", PERFHOST_COLUMN_REAL).add_real(metric.value);
        cell("metric_unit").add_text(metric.unit);
      }
    }
    return table;
  }

  // An event's later metrics have rows without its count, so that the counts still add up.
  void add_counts(const CellFinder& cell, const Line& line, bool is_first,
                  bool with_deviations) const {
    const bool has_count = is_first && line.state == Line::State::counted;
    cell("event").add_text(line.name);
    if (style_.shows_cgroups) cell("cgroup").add_text(line.cgroup);
    cell("value", PERFHOST_COLUMN_REAL).add_real(has_count ? line.value : NAN);
    cell("unit").add_text(line.unit);
    const auto token = token_for(line.state);
    cell("status").add_text(!is_first   ? "metric"
                            : has_count ? "counted"
                                        : token.substr(1, token.size() - 2));
    if (with_deviations)
      cell("deviation", PERFHOST_COLUMN_PERCENT)
          .add_percent(has_count ? line.percent_deviation.value_or(0) : NAN);
    cell("running_ns", PERFHOST_COLUMN_UNSIGNED).add_integer(is_first ? line.running : 0);
    cell("running", PERFHOST_COLUMN_PERCENT).add_percent(has_count ? line.percent_running : NAN);
  }

  Style style_;
  Printer printer_;
};

}  // namespace

std::unique_ptr<SheetPrinter> make_table_printer(const Style& style, const Host& host,
                                                 std::string format) {
  return std::make_unique<TablePrinter>(style, host, std::move(format));
}

}  // namespace perfhost::counting
