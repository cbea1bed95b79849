#include "record_command.hpp"

#include <fmt/format.h>

#include "support/printable.hpp"

namespace perfhost::trace {

void TraceRecord::declare(Options& options) {
  options.on_value(
      "event,e", "TRACEPOINT[,...]", "Record these too", [this](std::string_view list) {
        for (const auto& name : split_list(list)) {
          if (name.find(':') == std::string::npos) {
            throw UsageError("every system call is recorded: choose among them with 'trace -i'");
          }
        }
        selection_.add(list, table_);
      });
  capture_.declare(options, selection_);
  options.custom(",g", PERFHOST_VALUE_NONE, "", "Take call stacks by frame pointers",
                 [this](const Options::Use&) {
                   auto& graph = capture_.request.sampling.call_graph;
                   if (!graph.copies_stack()) graph = capture::CallGraph::parse("fp");
                 });
  options.value("output,o", capture_.request.files.path, "FILE",
                "Where to write (default: perf.data; - is the pipe format)");
  options.flag("quiet,q", is_quiet_, "Show no warnings or summary");
}

int TraceRecord::run(const Invocation& invocation) {
  selection_.include_calls(true);
  capture_.choose_events(invocation.host, selection_, table_, [](const CallType&) { return true; });
  const auto result =
      capture::record(kernel::Machine::from_environment(), capture_.request, invocation);
  for (const auto& loss : result.losses) invocation.host.warn(loss);
  if (!is_quiet_) {
    fmt::print(stderr, "[ perfhost trace record: Captured and wrote {:.3f} MB {} ({} samples) ]\n",
               static_cast<double>(result.totals.bytes) / (1 << 20), printable(result.path),
               result.totals.samples);
  }
  return result.exit_status;
}

}  // namespace perfhost::trace
