// Written on the SDK alone.
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "durations.hpp"
#include "support/call_event.hpp"

namespace perfhost::latency {
namespace {

class Latency {
 public:
  static constexpr auto arguments = "FUNCTION [-- COMMAND [ARGUMENT...]]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto passes_options_to = "record-calls";
  static constexpr auto examples =
      "perfhost latency take_order -- ./server\n"
      "perfhost latency --slower-than 10ms -p server take_order";

  void declare(Options& options) {
    options.value("output,o", output_, "FILE", "Where to write (default: perf.data)");
    options.value("input,i", input_, "FILE", "Show an earlier recording, and make none");
    options.flag("force,f", force_, "Read a file that another user owns");
    options.value("format", format_, "FORMAT", "text (default), csv, json, or a plugin's");
  }

  int run(const Invocation& invocation) const {
    if (!input_.empty() && !invocation.arguments.empty())
      throw UsageError("-i takes no function or command: the recording has them");
    const auto& host = invocation.host;
    Printer printer(host, {.format = format_});
    const int status = input_.empty() ? record(invocation) : 0;
    Recording recording(host, path(), {.force = force_, .any_order = true});
    const auto durations = read_durations(recording);
    printer.print(summary_of(durations).build());
    if (durations.calls.count() != 0)
      printer.print(histogram_of(durations.calls, format_ == "text").build());
    if (const auto first = recording.profile().event(0).name; !first.starts_with(call_event_prefix))
      print_slow_calls(host, printer, std::string(first));
    printer.finish();
    return status;
  }

 private:
  const std::string& path() const { return input_.empty() ? output_ : input_; }

  // Gives the command's status. One that fails has made its calls all the same.
  int record(const Invocation& invocation) const {
    try {
      invocation.host.run_command({.command = "record-calls",
                                   .options = {{"output", output_}},
                                   .arguments = invocation.arguments});
      return 0;
    } catch (const Error& error) {
      if (*error.what() != '\0') throw;
      return error.code();
    }
  }

  void print_slow_calls(const Host& host, Printer& printer, const std::string& clock) const {
    constexpr std::uint32_t most_rows_of_text = 10;
    Recording recording(host, path(), {.force = force_, .filter = {.events = clock}});
    recording.group({.keys = "reason,dso,symbol"}, [&](const Table& rows) {
      auto table = received(rows.get());
      table.caption =
          borrow("Where the slow calls spent their time. A period is in nanoseconds\n\n");
      if (format_ == "text") table.row_count = std::min(table.row_count, most_rows_of_text);
      printer.print(Table(&table));
    });
  }

  std::string output_ = "perf.data";
  std::string input_;
  std::string format_ = "text";
  bool force_ = false;
};

}  // namespace
}  // namespace perfhost::latency

PERFHOST_PLUGIN(perfhost::command<perfhost::latency::Latency>(
    "latency", "Time the calls of a function, and show why the slow ones were slow"))
