#include "frontend/workflows/report.hpp"

#include <fmt/format.h>

#include "engine/dump/trace_dump.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "frontend/workflows/reading.hpp"
#include "frontend/workflows/statistics.hpp"
#include "support/commands.hpp"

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

void print_profile(const Host& host, Printer& printer, ReportRequest& request) {
  const auto& input = request.input;
  auto recording = open_recording(host, input.open(), input.settings);
  if (input.header_only) {
    recording.conclude();
    return print_caption(printer, describe_header(recording, request.shows_topology));
  }
  auto tables =
      request.tables.make_tables(recording, input.settings.filter, request.print.format == "text");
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
