// perf's columns, for people.
#include <fmt/format.h>

#include <array>
#include <clocale>
#include <cmath>
#include <perfhost/printer.hpp>

#include "engine/capture/count/summary.hpp"
#include "layout.hpp"
#include "sheet_printer.hpp"

namespace perfhost::counting {
namespace {

using counts::Aggregation;
using counts::Derived;
using counts::Line;
using counts::Sheet;

constexpr int intervals_per_heading = 25;
constexpr std::size_t metric_width = 38;

std::string place_text(Aggregation aggregation, const std::string& place, int cpu_count) {
  switch (aggregation) {
    case Aggregation::whole:
      return "";
    case Aggregation::cpu:
      return fmt::format("{:<10} ", place);
    case Aggregation::thread:
      return fmt::format("{:>22} ", place);
    case Aggregation::core:
      return fmt::format("{:<15} {:4} ", place, cpu_count);
    case Aggregation::cache:
      return fmt::format("{:<22} {:4} ", place, cpu_count);
    case Aggregation::cluster:
      return fmt::format("{:<20} {:4} ", place, cpu_count);
    case Aggregation::die:
      return fmt::format("{:<12} {:4} ", place, cpu_count);
    default:
      return fmt::format("{:<6} {:4} ", place, cpu_count);
  }
}

std::string place_heading(Aggregation aggregation) {
  if (aggregation == Aggregation::whole) return "";
  if (aggregation == Aggregation::cpu) return "CPU        ";
  if (aggregation == Aggregation::thread) return fmt::format("{:>22} ", "comm-pid");
  const std::size_t width = place_text(aggregation, "", 0).size();
  return fmt::format("{:<{}}cpus ", name_of(aggregation), width - 5);
}

std::string metric_value(const Derived& metric) {
  if (std::isnan(metric.value)) return "nan";
  return fmt::format("{:.{}f}{}", metric.value, decimals_of(metric),
                     metric.kind == Derived::Kind::percent ? "%" : "");
}

std::string metric_text(const Derived& metric) {
  const auto value = metric_value(metric) + (metric.kind == Derived::Kind::ratio ? " " : "");
  return fmt::format(" # {:>8} {}", value, metric.unit);
}

// Repeated runs are shown to as many digits as their deviation calls for.
std::string elapsed_of_runs(const std::vector<double>& seconds, bool lists_runs) {
  const auto spread = counts::Spread::of(seconds);
  const int decimals =
      spread.error > 0
          ? std::clamp(2 - static_cast<int>(std::floor(std::log10(spread.error))), 2, 9)
          : 9;
  std::string text;
  if (lists_runs) {
    text = "          # Table of individual measurements:\n";
    for (const double run : seconds) {
      const auto bar =
          static_cast<std::size_t>(20 * std::min(1.0, std::abs(run - spread.mean) / run));
      text += fmt::format(" {:17.{}f} ({:+.{}f}) {}\n", run, decimals, run - spread.mean, decimals,
                          std::string(bar + 1, '#'));
    }
    text += "\n          # Final result:\n";
  }
  return text + fmt::format(" {:17.{}f} +- {:.{}f} seconds time elapsed  ( +-{:6.2f}% )\n",
                            spread.mean, decimals, spread.error, decimals, spread.percent());
}

class TextPrinter final : public SheetPrinter {
 public:
  explicit TextPrinter(const Style& style) : style_(style) { std::setlocale(LC_NUMERIC, ""); }

  void print_interval(const Sheet& sheet) override {
    const bool with_heading = style_.clears_screen || intervals_++ % intervals_per_heading == 0;
    std::string text = style_.clears_screen ? "\033[H\033[2J" : "";
    const auto time = seconds_text(sheet.time.value_or(std::chrono::nanoseconds()), 6) + ' ';
    const auto heading = with_heading ? "#           time " + place_heading(sheet.aggregation) : "";
    if (style_.metrics_only)
      return write(text + grid(sheet, time, with_heading ? std::optional(heading) : std::nullopt));
    if (with_heading) text += heading + "            counts unit events\n";
    write(text + lines(sheet, time));
  }

  void print_total(const Sheet& sheet, const Overview& overview) override {
    const std::size_t runs = overview.seconds.size();
    auto text = fmt::format("\n Performance counter stats for {}{}:\n\n", overview.subject,
                            runs > 1 ? fmt::format(" ({} runs)", runs) : "");
    const std::string indent(place_heading(sheet.aggregation).size(), ' ');
    text += style_.metrics_only ? grid(sheet, "", indent) : lines(sheet, "");
    if (!sheet.sections.empty()) text += '\n';
    text += runs > 1 ? elapsed_of_runs(overview.seconds, style_.lists_runs)
                     : fmt::format(" {:17.9f} seconds time elapsed\n", overview.seconds.front());
    if (overview.times && runs == 1) {
      text += fmt::format("\n{} seconds user\n{} seconds sys\n\n",
                          seconds_text(overview.times->user, 8),
                          seconds_text(overview.times->system, 8));
    }
    text += '\n';
    for (const auto& note : overview.notes) text += note + '\n';
    write(text);
  }

 private:
  void write(std::string_view text) const {
    write_to(style_.file, text);
    flush(style_.file);
  }

  std::string value_text(const Line& line) const {
    if (line.state != Line::State::counted) return std::string(token_for(line.state));
    // fmt would need a std::locale, and making one throws where the user's is not installed.
    const char* format = style_.groups_digits ? "%'.*f" : "%.*f";
    std::array<char, 512> digits{};
    std::snprintf(digits.data(), digits.size(), format, line.is_whole_number ? 0 : 2, line.value);
    return digits.data();
  }

  std::string lines(const Sheet& sheet, const std::string& time) const {
    const auto all = lines_in_order(sheet);
    std::size_t unit_width = 4;
    std::size_t name_width = 32;
    std::size_t cgroup_width = 0;
    for (const auto& [section, line] : all) {
      unit_width = std::max(unit_width, line.unit.size());
      name_width = std::clamp<std::size_t>(line.name.size(), name_width, 56);
      cgroup_width = std::max(cgroup_width, line.cgroup.size());
    }
    std::string text;
    for (const auto& [section, line] : all) {
      const auto start = time + place_text(sheet.aggregation, section.place, line.cpu_count);
      auto counted = fmt::format("{:>18} {:<{}} {:<{}}", value_text(line), line.unit, unit_width,
                                 line.name, name_width);
      if (cgroup_width != 0) counted += fmt::format(" {:<{}}", line.cgroup, cgroup_width);
      const auto metrics = shown_metrics(line);
      auto first =
          fmt::format("{}{}{:<{}}", start, counted,
                      metrics.empty() ? "" : metric_text(metrics.front()), metric_width - 1);
      if (line.percent_deviation.value_or(0) != 0)
        first += fmt::format("  ( +-{:6.2f}% )", line.percent_deviation.value_or(0));
      if (line.percent_running != 100) first += fmt::format("  ({:.2f}%)", line.percent_running);
      text += first.substr(0, first.find_last_not_of(' ') + 1) + '\n';
      for (std::size_t index = 1; index < metrics.size(); ++index) {
        text += start + std::string(counted.size(), ' ') + metric_text(metrics[index]) + '\n';
      }
    }
    return text;
  }

  static std::string grid(const Sheet& sheet, const std::string& time,
                          const std::optional<std::string>& heading) {
    const MetricGrid grid(sheet);
    if (grid.headings.empty()) return "";
    const auto cell = [&](std::size_t column, const std::string& content) {
      return fmt::format(" {:>{}}", content,
                         std::max<std::size_t>(grid.headings[column].size() + 1, 12));
    };
    std::string text = heading.value_or("");
    for (std::size_t column = 0; heading && column < grid.headings.size(); ++column)
      text += cell(column, grid.headings[column]);
    if (heading) text += '\n';
    for (std::size_t row = 0; row < grid.rows.size(); ++row) {
      const auto& section = sheet.sections[row];
      text += time + place_text(sheet.aggregation, section.place, cpu_count_of(section));
      for (std::size_t column = 0; column < grid.headings.size(); ++column)
        text += cell(column, metric_value(grid.rows[row][column]));
      text += '\n';
    }
    return text;
  }

  Style style_;
  int intervals_ = 0;
};

}  // namespace

std::unique_ptr<SheetPrinter> make_text_printer(const Style& style) {
  return std::make_unique<TextPrinter>(style);
}

}  // namespace perfhost::counting
