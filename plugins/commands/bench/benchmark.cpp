#include "benchmark.hpp"

#include <fmt/format.h>

#include <perfhost/table_builder.hpp>

#include "system/machine.hpp"

namespace perfhost::bench {

Report::Report(const Host& host, std::string benchmark, const std::string& format)
    : benchmark_(std::move(benchmark)), is_simple_(format == "simple") {
  if (!is_simple_ && format != "default") {
    if (!printer_.emplace(host, PrintSettings{.format = format}).takes_tables())
      throw UsageError("format '" + format + "' cannot show a table");
  }
  say(fmt::format("# Running '{}' benchmark:\n", benchmark_), "");
}

void Report::say(std::string_view in_default_format, std::string_view in_simple_format) const {
  if (printer_) return;
  write_stdout(is_simple_ ? in_simple_format : in_default_format);
  flush_stdout();
}

void Report::add_figure(std::string measure, double value, std::string unit) {
  figures_.push_back({std::move(measure), value, std::move(unit)});
}

void Report::finish() {
  if (!printer_) return;
  TableBuilder table;
  auto& benchmarks = table.add_column("benchmark", "Benchmark");
  auto& measures = table.add_column("measure", "Measure");
  auto& values = table.add_column("value", "Value", PERFHOST_COLUMN_REAL);
  auto& units = table.add_column("unit", "Unit");
  for (const auto& figure : figures_) {
    benchmarks.add_text(benchmark_);
    measures.add_text(figure.measure);
    values.add_real(figure.value);
    units.add_text(figure.unit);
  }
  printer_->print(table.build());
  printer_->finish();
}

void declare_count(Options& options, std::string_view names, unsigned& count, std::string help,
                   unsigned most) {
  options.on_value(names, "N", std::move(help), [&count, most](std::string_view text) {
    count = parse_number<unsigned>(text);
    if (count == 0 || count > most) throw Error(fmt::format("expected from 1 to {}", most));
  });
}

void require_memory(double bytes) {
  const auto kilobytes =
      static_cast<double>(kernel::Machine::from_environment().memory_kilobytes());
  if (kilobytes == 0 || bytes <= kilobytes * 1024) return;
  throw Error(fmt::format("this needs {:.0f} MB of memory, and the machine has {:.0f} MB",
                          bytes / (1 << 20), kilobytes / 1024));
}

}  // namespace perfhost::bench
