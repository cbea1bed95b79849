#include "frontend/options/report_options.hpp"

namespace perfhost::frontend {

void ReportRequest::declare(Options& options) {
  input.declare(options, "cdSC");
  input.declare_demangling(options);
  input.declare_grouping(options);
  tables.declare(options);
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
}

void AnnotateRequest::take_symbol(const std::vector<std::string>& arguments) {
  if (arguments.size() + (symbol.empty() ? 0 : 1) > 1) throw UsageError("name only one symbol");
  if (!arguments.empty()) symbol = arguments.front();
}

}  // namespace perfhost::frontend
