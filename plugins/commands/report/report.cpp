#include <fmt/format.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "commands/browse/handover.hpp"
#include "commands/mem/mem_report.hpp"
#include "engine/dump/trace_dump.hpp"
#include "engine/dump/header_text.hpp"
#include "frontend/options/input_options.hpp"
#include "frontend/options/table_options.hpp"
#include "frontend/workflows/statistics.hpp"

namespace perfhost {
namespace {

class Report {
 public:
  static constexpr auto browser = "browse";
  static constexpr auto browser_setting = "tui.report";

  void declare(Options& options) {
    input_.declare(options, "cdSC");
    input_.declare_demangling(options);
    input_.declare_merging(options);
    view_.declare(options);
    options.value("format", print_.format, "FORMAT", "text (default), csv, json, or a plugin's");
    options.value("field-separator,t", print_.separator, "TEXT",
                  "Separate the columns with this, without padding");
    options.flag("stats", statistics_, "Count the records by type, and show nothing else");
    options.flag("dump-raw-trace,D", dumps_, "Print every record, and show nothing else");
    options.flag("show-info,I", shows_topology_, "Add the CPUs, caches and memory to the header");
    handover::declare_code_options(options);
  }

  int run(const Invocation& invocation) {
    const auto& host = invocation.host;
    if (print_.separator == ".") throw UsageError("'.' stands for the separator inside a cell");
    input_.header = input_.header || shows_topology_;
    if (dumps_) return dump(host);
    print_.quiet = input_.quiet && !input_.header && !input_.header_only;
    Printer printer(host, print_);
    if (input_.header || input_.header_only) printer.require(PERFHOST_FORMAT_CAPTIONS, "a header");
    view_.fit_format(printer);

    if (statistics_ || input_.header_only) input_.settings.hardware_trace = false;
    input_.settings.ordered_samples = false;
    input_.settings.keeps_rejected = true;
    input_.settings.advice = model::Advice::on_absent_stacks_too;
    input_.settings.progress = !input_.quiet;
    query::Recording recording(invocation.host, input_.open(), input_.settings);
    if (input_.header_only) {
      recording.conclude();
      print_caption(printer, header_of(recording));
    } else if (statistics_) {
      print_statistics(printer, recording);
    } else {
      print_profile(host, printer, recording);
    }
    printer.finish();
    return 0;
  }

 private:
  int dump(const Host& host) const {
    if (print_.format != "text") throw UsageError("-D prints text alone");
    for (const auto& warning : dump::dump_with_traces(host, input_.open(), write_stdout))
      host.warn(warning);
    return 0;
  }

  std::string header_of(const query::Recording& recording) const {
    return dump::describe_header(recording.reader().input(), recording.reader().metadata(),
                                     shows_topology_);
  }

  static void print_caption(Printer& printer, std::string caption) {
    TableBuilder table;
    table.caption = std::move(caption);
    if (printer.can(PERFHOST_FORMAT_CAPTIONS)) printer.print(table.build());
  }

  void print_statistics(Printer& printer, query::Recording& recording) const {
    recording.skip_to_end();
    recording.conclude();
    if (input_.header) print_caption(printer, header_of(recording));
    if (print_.format == "text" && print_.separator.empty()) {
      write_stdout(statistics_text(recording.reader()));
    } else {
      printer.print(statistics_table(recording.reader()).build());
    }
  }

  void print_profile(const Host& host, Printer& printer, query::Recording& recording) {
    auto tables = view_.make_tables(recording, input_.settings.filter, print_.format == "text");
    recording.conclude();
    if (tables.empty()) {
      host.warn(recording.reader().input().name + " has no samples" +
                (recording.filter().narrows_scope()      ? " of those times or CPUs"
                 : recording.catalog().locations.empty() ? ""
                                                         : " that pass the filters"));
    }
    print_caption(printer, fmt::format("{}\nTotal Lost Samples: {}\n\n",
                                       input_.header ? header_of(recording) : "",
                                       recording.reader().lost_samples()));
    for (auto& table : tables) printer.print(table.build());
  }

  frontend::InputOptions input_;
  TableOptions view_;
  PrintSettings print_;
  bool shows_topology_ = false;
  bool dumps_ = false;
  bool statistics_ = false;
};

// For a command that wraps `report`, and has no browser.
class TextReport {
 public:
  void declare(Options& options) {
    report_.declare(options);
    options.custom("stdio", PERFHOST_VALUE_NONE, "", "Print on standard output (default)",
                   [](const Options::Use& use) {
                     if (use.negated) throw Error("there is no other display");
                   });
  }

  int run(const Invocation& invocation) { return report_.run(invocation); }

 private:
  Report report_;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::handover::command<perfhost::Report>("report",
                                                              "Show where a recording's time went"),
                perfhost::command<perfhost::mem::MemReport<perfhost::TextReport>>(
                    "mem report,mem rep", "Show which memory accesses cost the most"))
