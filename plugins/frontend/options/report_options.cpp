#include "frontend/options/report_options.hpp"

#include <filesystem>

#include "support/habits.hpp"

namespace perfhost::frontend {

void ReportRequest::declare(Options& options) {
  input.declare(options, "cdSC");
  input.declare_demangling(options);
  input.declare_grouping(options);
  tables.declare(options);
  declare_modules(options);
  options.value("symbol-filter", tables.style().symbol_part, "TEXT",
                "Only functions whose names have this text in them");
  options.value("socket-filter", input.settings.socket, "N", "Only the CPUs of this socket");
  options.flag("show-ref-call-graph", input.settings.borrows_stacks,
               "Give events without call stacks those of an event that has them");
}

void ReportRequest::take_symbol(const std::vector<std::string>& arguments) {
  auto& part = tables.style().symbol_part;
  if (arguments.empty()) return;
  if (arguments.size() > 1 || !part.empty()) throw UsageError("name only one symbol");
  part = arguments.front();
  // A program may well have the name of one of its functions, but a recording does not.
  std::error_code missing;
  if (part.find(".data") != std::string::npos && std::filesystem::exists(part, missing))
    throw UsageError("the argument is a symbol: to read " + part + ", give -i");
}

void ReportRequest::declare_text(Options& options) {
  options.value("format", print.format, "FORMAT", "text (default), csv, json, or a plugin's");
  options.value("field-separator,t", print.separator, "TEXT",
                "Separate the columns with this, without padding");
  options.flag("latency", shows_latency,
               "Order by the share of a parallel job's wall time, not of\nits CPU time");
  options.on_value("parallelism", "LIST", "Only while so many threads ran, such as 1-2,8",
                   [this](std::string_view list) { parallelism = parse_ranges(list); });
  options.flag("stats", shows_statistics, "Count the records by type, and show nothing else");
  options.flag("dump-raw-trace,D", dumps, "Print every record, and show nothing else");
  declare_habit(options, "disable-order", "With -D, keep the order of the file");
  options.flag("tasks", shows_tasks, "List the threads under their parents, and show nothing else");
  options.flag("mmaps", shows_mappings,
               "List the threads and what they had mapped, and show nothing else");
  options.flag("total-cycles", shows_blocks,
               "Show the cycles of each block of code, from the branches of record -b");
  options.flag("threads,T", shows_thread_counts,
               "Add each thread's event counts, from record --stat");
  options.on_value("pretty", "STYLE",
                   "Give -T a row for each thread (normal, default) or count (raw)",
                   [this](std::string_view style) {
                     if (style != "normal" && style != "raw") throw Error("expected normal or raw");
                     lists_thread_counts = style == "raw";
                   });
  colour.declare(options);
  options.flag("show-info,I", shows_topology, "Add the CPUs, caches and memory to the header");
}

void AnnotateRequest::declare(Options& options) {
  input.declare(options, "cdSC");
  options.value("symbol,s", symbol, "NAME",
                "The function (default: all that have samples, or in the browser\nthe hottest)");
  options.value("percent-limit", least_percent, "PERCENT",
                "Leave out functions with a lower share");
  options.flag("group", groups_events, "A column for each event (default for a recorded group)");
  listing.declare_all(options);
  declare_modules(options);
}

void AnnotateRequest::take_symbol(const std::vector<std::string>& arguments) {
  if (arguments.size() + (symbol.empty() ? 0 : 1) > 1) throw UsageError("name only one symbol");
  if (!arguments.empty()) symbol = arguments.front();
}

}  // namespace perfhost::frontend
