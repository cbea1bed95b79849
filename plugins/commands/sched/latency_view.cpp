#include <perfhost/table_builder.hpp>

#include "latency.hpp"
#include "text.hpp"

namespace perfhost::sched {
namespace {

double milliseconds(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

void add_row(Text& text, const LatencyRow& row) {
  const auto& delays = row.delays;
  text.add("  {:<21} |{:11.3f} ms |{:9} | avg:{:8.3f} ms | max:{:8.3f} ms | max start: ",
           row.tasks > 1 ? fmt::format("{}:({})", row.name, row.tasks)
                         : fmt::format("{}:{}", row.name, row.tid),
           milliseconds(delays.runtime), delays.switches, milliseconds(delays.average()),
           milliseconds(delays.longest));
  text.add_seconds(delays.longest_start, 12);
  text.add(" s | max end: ");
  text.add_seconds(delays.longest_end(), 12);
  text.add(" s");
  text.end_line();
}

void print_text(const Latencies& latencies) {
  Text text;
  text.add(
      "\n {0:-<139}\n  {1:<22}|   Runtime ms  | Switches | Avg delay ms    | Max delay ms    | "
      "Max delay start           | Max delay end          |\n {0:-<139}\n",
      "", "Task");
  Delays all;
  for (const auto& row : latencies.rows) {
    add_row(text, row);
    all.add(row.delays);
  }
  text.add(" {0:-<113}\n  {1:<22}|{2:11.3f} ms |{3:9} |\n {0:-<51}\n", "",
           "TOTAL:", milliseconds(all.runtime), all.switches);
  if (latencies.broken_switches != 0 && latencies.wakeups != 0) {
    text.add("  INFO: {:.3f}% context switch bugs ({} out of {})\n",
             100 * static_cast<double>(latencies.broken_switches) /
                 static_cast<double>(latencies.wakeups),
             latencies.broken_switches, latencies.wakeups);
  }
  text.end_line();
  text.flush();
}

TableBuilder make_table(const Latencies& latencies) {
  TableBuilder table;
  auto& names = table.add_column("comm", "Task");
  for (const auto& row : latencies.rows) names.add_text(row.name);
  const auto add = [&](const char* name, const char* heading, auto value_of) {
    auto& column = table.add_column(name, heading, PERFHOST_COLUMN_UNSIGNED);
    for (const auto& row : latencies.rows) column.add_integer(value_of(row));
  };
  using Row = const LatencyRow&;
  add("tid", "First thread", [](Row row) { return static_cast<std::uint32_t>(row.tid); });
  add("tasks", "Threads", [](Row row) { return row.tasks; });
  add("runtime_ns", "Runtime", [](Row row) { return row.delays.runtime; });
  add("switches", "Switches", [](Row row) { return row.delays.switches; });
  add("avg_delay_ns", "Avg delay", [](Row row) { return row.delays.average(); });
  add("max_delay_ns", "Max delay", [](Row row) { return row.delays.longest; });
  add("max_start_ns", "Max delay start", [](Row row) { return row.delays.longest_start; });
  return table;
}

}  // namespace

void print_latencies(const Host& host, const Latencies& latencies, const std::string& format) {
  if (format == "text") return print_text(latencies);
  Printer printer(host, {.format = format});
  printer.print(make_table(latencies).build());
  printer.finish();
}

}  // namespace perfhost::sched
