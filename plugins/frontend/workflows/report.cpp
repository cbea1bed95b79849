#include "frontend/workflows/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/dump/trace_dump.hpp"
#include "engine/query/grouping/latency_tables.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "frontend/workflows/reading.hpp"
#include "frontend/workflows/statistics.hpp"
#include "support/commands.hpp"
#include "support/parallelism.hpp"

namespace perfhost::frontend {

namespace {

void print_caption(Printer& printer, std::string caption) {
  TableBuilder table;
  table.caption = std::move(caption);
  if (printer.can(PERFHOST_FORMAT_CAPTIONS)) printer.print(table.build());
}

void print_dump(const Host& host, const ReportRequest& request) {
  if (request.print.format != "text") throw UsageError("-D prints text alone");
  for (const auto& warning : dump::dump_with_traces(host, request.input.open(), write_stdout))
    host.warn(warning);
}

void print_statistics(const Host& host, Printer& printer, const ReportRequest& request) {
  auto recording = open_perf_data(host, request.input.open(), request.input.settings);
  auto& source = dynamic_cast<sources::PerfSource&>(recording.source());
  source.skip_to_end();
  recording.conclude();
  if (request.input.header)
    print_caption(printer, describe_header(recording, request.shows_topology));
  if (request.print.format == "text" && request.print.separator.empty()) {
    write_stdout(statistics_text(source.reader()));
  } else {
    printer.print(statistics_table(source.reader()).build());
  }
}

// As in perf, the measure `latency` asks for what --latency does. Its column goes with Overhead's.
bool take_latency_from(std::string& list) {
  const std::size_t start = list.starts_with('+') ? 1 : 0;
  auto names = split_list(std::string_view(list).substr(start));
  if (std::ranges::count(names, "latency") == 0) return false;
  std::ranges::replace(names, "latency", "overhead");
  list = fmt::format("{}{}", list.substr(0, start), fmt::join(names, ","));
  return true;
}

std::vector<TableBuilder> make_tables(query::Recording& recording, ReportRequest& request) {
  auto& tables = request.tables;
  // Elsewhere the name may be that of a tracepoint's field.
  if (std::ranges::any_of(recording.events(),
                          [](const auto& event) { return event.attributes.context_switch != 0; })) {
    for (auto* list : {&tables.layout_request().sort, &tables.layout_request().fields})
      request.shows_latency = take_latency_from(*list) || request.shows_latency;
  }
  if (!request.shows_latency && request.parallelism.empty())
    return tables.make_tables(recording, request.input.settings.filter,
                              request.print.format == "text");
  const Parallelism parallelism(recording.host(), Profile(recording.profile()));
  return make_latency_tables(recording, tables.fit_recording(recording), tables.style(),
                             {[&](std::uint64_t time) { return parallelism.at(time); },
                              request.shows_latency, request.parallelism});
}

void print_profile(const Host& host, Printer& printer, ReportRequest& request) {
  const auto& input = request.input;
  auto recording = open_recording(host, input.path, input.force, input.settings);
  if (input.header_only) {
    recording.conclude();
    return print_caption(printer, describe_header(recording, request.shows_topology));
  }
  auto tables = make_tables(recording, request);
  recording.conclude();
  if (tables.empty()) {
    host.warn(recording.name() + " has no samples" +
              (recording.filter().narrows_scope()      ? " of those times or CPUs"
               : recording.catalog().locations.empty() ? ""
                                                       : " that pass the filters"));
  }
  print_caption(printer,
                fmt::format("{}\nTotal Lost Samples: {}\n\n",
                            input.header ? describe_header(recording, request.shows_topology) : "",
                            recording.totals().lost_samples));
  for (auto& table : tables) printer.print(table.build());
}

}  // namespace

void print_report(const Host& host, ReportRequest& request) {
  auto& input = request.input;
  if (request.print.separator == ".")
    throw UsageError("'.' stands for the separator inside a cell");
  input.header = input.header || request.shows_topology;
  if (request.dumps) return print_dump(host, request);
  request.print.quiet = input.quiet && !input.header && !input.header_only;
  refuse_options_of_other_formats(host, request.print.format);
  Printer printer(host, request.print);
  if (input.header || input.header_only) printer.require(PERFHOST_FORMAT_CAPTIONS, "a header");
  request.tables.fit_format(printer);

  auto& settings = input.settings;
  if (request.shows_statistics || input.header_only) settings.hardware_trace = false;
  settings.ordered_samples = false;
  settings.keeps_rejected = true;
  settings.advice = model::Advice::on_absent_stacks_too;
  settings.progress = !input.quiet;
  if (request.shows_statistics && !input.header_only) {
    print_statistics(host, printer, request);
  } else {
    print_profile(host, printer, request);
  }
  printer.finish();
}

}  // namespace perfhost::frontend
