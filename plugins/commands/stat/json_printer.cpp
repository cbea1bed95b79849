// perf's -j: an object a line, with perf's keys, spacing and digits.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <perfhost/printer.hpp>

#include "layout.hpp"
#include "sheet_printer.hpp"
#include "support/printable.hpp"

namespace perfhost::counting {
namespace {

using counts::Aggregation;
using counts::Line;
using counts::Sheet;

std::string quote(std::string_view text) {
  return printable_json(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string number(double value, int decimals) {
  return std::isfinite(value) ? fmt::format("{:.{}f}", value, decimals) : "null";
}

class Object {
 public:
  Object& add(std::string_view key, const std::string& value) {
    members_.push_back(quote(key) + " : " + value);
    return *this;
  }
  std::string line() const { return fmt::format("{{{}}}\n", fmt::join(members_, ", ")); }

 private:
  std::vector<std::string> members_;
};

Object start_of(const Sheet& sheet, const std::string& place, int cpu_count) {
  Object object;
  if (sheet.time) object.add("interval", seconds_text(*sheet.time, 1));
  if (sheet.aggregation == Aggregation::cpu) {
    // An event with `percore` has cores among the CPUs.
    const bool is_core = place.starts_with('S');
    object.add(is_core ? "core" : "cpu", quote(is_core ? place : place.substr(3)));
  } else if (sheet.aggregation != Aggregation::whole) {
    object.add(name_of(sheet.aggregation), quote(place));
  }
  if (sheet.has_cpu_counts()) object.add("aggregate-number", std::to_string(cpu_count));
  return object;
}

class JsonPrinter final : public SheetPrinter {
 public:
  explicit JsonPrinter(const Style& style) : style_(style) {}

  void print_interval(const Sheet& sheet) override {
    write_to(style_.file, style_.metrics_only ? grid(sheet) : lines(sheet));
    flush(style_.file);
  }
  void print_total(const Sheet& sheet, const Overview& /*overview*/) override {
    print_interval(sheet);
  }

 private:
  std::string lines(const Sheet& sheet) const {
    std::string text;
    for (const auto& [section, line] : lines_in_order(sheet)) {
      const auto start = start_of(sheet, section.place, line.cpu_count);
      auto object = start;
      object.add("counter-value",
                 quote(line.state == Line::State::counted ? number(line.value, 6)
                                                          : token_for(line.state)));
      object.add("unit", quote(line.unit)).add("event", quote(line.name));
      if (style_.shows_cgroups) object.add("cgroup", quote(line.cgroup));
      if (const auto deviation = line.percent_deviation)
        object.add("variance", number(*deviation, 2));
      object.add("event-runtime", std::to_string(line.running))
          .add("pcnt-running", number(line.percent_running, 2));
      auto metrics = shown_metrics(line);
      if (metrics.empty()) metrics.emplace_back();
      for (const auto& metric : metrics) {
        text += object.add("metric-value", number(metric.value, 6))
                    .add("metric-unit", quote(metric.unit))
                    .line();
        object = start;
      }
    }
    return text;
  }

  static std::string grid(const Sheet& sheet) {
    const MetricGrid grid(sheet);
    std::string text;
    for (std::size_t row = 0; row < grid.rows.size() && !grid.headings.empty(); ++row) {
      auto object = start_of(sheet, sheet.sections[row].place, cpu_count_of(sheet.sections[row]));
      for (std::size_t column = 0; column < grid.headings.size(); ++column) {
        object.add(grid.headings[column], number(grid.rows[row][column].value, 6));
      }
      text += object.line();
    }
    return text;
  }

  Style style_;
};

}  // namespace

std::unique_ptr<SheetPrinter> make_json_printer(const Style& style) {
  return std::make_unique<JsonPrinter>(style);
}

}  // namespace perfhost::counting
