#include "frontend/workflows/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/dump/header_text.hpp"
#include "engine/dump/task_tree.hpp"
#include "engine/dump/trace_dump.hpp"
#include "engine/query/block_tables.hpp"
#include "engine/query/grouping/latency_tables.hpp"
#include "engine/query/thread_counts.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "frontend/workflows/ipc_columns.hpp"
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

void print_tasks(const Host& host, Printer& printer, const ReportRequest& request) {
  perfdata::Reader reader(request.input.open());
  const dump::TaskTree tasks(reader);
  for (const auto& warning : reader.warnings()) host.warn(warning);
  if (request.input.header) {
    print_caption(printer,
                  dump::describe_header(reader.input(), reader.metadata(), request.shows_topology));
  }
  if (request.print.format == "text" && request.print.separator.empty()) {
    tasks.write_text(request.shows_mappings, write_stdout);
  } else {
    printer.print((request.shows_mappings ? tasks.mapping_table() : tasks.task_table()).build());
  }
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
  if (request.shows_blocks) return query::make_block_tables(recording, tables.style());
  offer_ipc_columns(recording, tables);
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
  query::ThreadCounts counts;
  if (request.shows_thread_counts) counts.follow(recording);
  auto tables = make_tables(recording, request);
  recording.conclude();
  if (tables.empty()) {
    host.warn(recording.name() + " has no samples" +
              (recording.filter().narrows_scope()      ? " of those times or CPUs"
               : recording.catalog().locations.empty() ? ""
                                                       : " that pass the filters"));
  }
  if (const auto& part = request.tables.style().symbol_part;
      !part.empty() && !tables.empty() &&
      std::ranges::all_of(tables, [](auto& table) { return table.build().row_count() == 0; }))
    host.warn("no row is left of a function that has '" + part + "' in its name");
  if (!counts.empty()) {
    tables.push_back(request.lists_thread_counts ? counts.list(recording.events())
                                                 : counts.table(recording.events()));
  } else if (request.shows_thread_counts) {
    host.warn("the recording has no counts of threads that ended: record with --stat");
  }
  print_caption(printer,
                fmt::format("{}\nTotal Lost Samples: {}\n\n",
                            input.header ? describe_header(recording, request.shows_topology) : "",
                            recording.totals().lost_samples));
  for (auto& table : tables) printer.print(table.build());
}

void check_views(const ReportRequest& request) {
  if ((request.shows_tasks || request.shows_mappings) &&
      (request.shows_statistics || request.shows_blocks))
    throw UsageError("--tasks and --mmaps cannot go with --stats or --total-cycles");
  if (request.shows_blocks && (request.shows_latency || !request.parallelism.empty()))
    throw UsageError("--total-cycles cannot go with --latency or --parallelism");
  if (request.print.separator == ".")
    throw UsageError("'.' stands for the separator inside a cell");
}

}  // namespace

void print_dump(const Host& host, const InputOptions& input, const std::string& format) {
  if (format != "text") throw UsageError("-D prints text alone");
  const auto warnings = dump::dump_with_traces(host, input.open(), write_stdout);
  flush_stdout();
  for (const auto& warning : warnings) host.warn(warning);
}

void print_report(const Host& host, ReportRequest& request) {
  auto& input = request.input;
  check_views(request);
  input.header = input.header || request.shows_topology;
  if (request.dumps) return print_dump(host, input, request.print.format);
  request.print.wants_colour = request.colour.is_wanted();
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
  } else if ((request.shows_tasks || request.shows_mappings) && !input.header_only) {
    print_tasks(host, printer, request);
  } else {
    print_profile(host, printer, request);
  }
  printer.finish();
}

}  // namespace perfhost::frontend
