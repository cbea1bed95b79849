#include <unistd.h>

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

#include "perfdata/dump.hpp"
#include "perfdata/header_text.hpp"
#include "profile/input_options.hpp"
#include "sample_printer.hpp"

namespace perfhost::script {
namespace {

class Script {
 public:
  void declare(Options& options) {
    input_.declare(options, "c SC");
    options.on_value("fields,F", "FIELD[,...]",
                     "What to print, or with + and - what to add and drop: comm, pid, tid,\n"
                     "cpu, time, period, event, ip, sym, symoff, dso, srcline.\n"
                     "The last four describe ip, and print only with it",
                     [this](std::string_view list) { style_.fields.apply(list); });
    options.flag("hide-call-graph,G", style_.hide_stacks, "Print no call stacks");
    options.flag("ns", style_.nanoseconds, "Print times to the nanosecond");
    options.flag("dump-raw-trace,D", dumps_, "Print the bytes and fields of every record instead");
  }

  int run(const Invocation& invocation) {
    if (dumps_) return dump(invocation.host);
    input_.settings.stacks = !style_.hide_stacks;
    // On a terminal, the samples themselves show the progress.
    input_.settings.progress = !input_.quiet && isatty(STDOUT_FILENO) == 0;
    profile::Recording recording(invocation.host, input_.open(), input_.settings);
    if (input_.header || input_.header_only) print_header(invocation.host, recording.reader());
    if (!input_.header_only) {
      SamplePrinter printer(recording, style_);
      while (const auto* batch = recording.next()) {
        printer.print(*batch);
        if (!recording.reader().input().seekable) printer.flush();  // A pipe may be live.
      }
      printer.flush();
    }
    recording.conclude();
    return 0;
  }

 private:
  int dump(const Host& host) const {
    const auto warnings = perfdata::dump_records(input_.open(), write_stdout);
    flush_stdout();
    for (const auto& warning : warnings) host.warn(warning);
    return 0;
  }

  static void print_header(const Host& host, const perfdata::Reader& reader) {
    TableBuilder table;
    table.caption = perfdata::describe_header(reader.input(), reader.metadata());
    Printer(host, {}).print(table.build());
  }

  profile::InputOptions input_;
  SampleStyle style_;
  bool dumps_ = false;
};

}  // namespace
}  // namespace perfhost::script

PERFHOST_PLUGIN(perfhost::command<perfhost::script::Script>("script",
                                                            "Print each sample of a recording"))
