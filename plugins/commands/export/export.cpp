#include "frontend/workflows/export.hpp"

#include <algorithm>
#include <perfhost/command.hpp>

namespace perfhost::exporting {
namespace {

class Export {
 public:
  static constexpr auto takes_options_of = "stack-filter/1,format/1";
  static constexpr auto examples =
      "perfhost export -o perf.html\n"
      "perfhost export --format folded -o stacks.txt";
  static constexpr bool is_everyday = true;

  void declare(Options& options) {
    options.value("input,i", request_.inputs, "FILE",
                  "The recording (default: perf.data; - is a pipe).\nSome formats take several");
    options.value("output,o", request_.print.destination, "FILE",
                  "The file or database to write (default: standard output)");
    options.value("format", request_.print.format, "FORMAT",
                  "One that takes samples (default: by the ending of FILE)");
    options.value("event,e", request_.reading.filter.events, "NAME[,...]", "Only these events");
    request_.reading.filter.declare(options, "cdSC");
    options.flag("inline", request_.reading.inlines, "Show inlined functions in stacks (default)");
    options.on_value("max-stack", "N", "Read only the innermost N frames of a stack",
                     [this](std::string_view text) {
                       request_.reading.most_frames =
                           std::max(1U, parse_number<std::uint32_t>(text));
                     });
    options.value("itrace", request_.reading.itrace, "WHAT",
                  "What to make of a hardware trace, as for script");
    request_.reading.names.declare(options);
    options.flag("force,f", request_.reading.force, "Read a file that another user owns");
    options.flag("quiet,q", request_.print.quiet, "Show no warnings");
  }

  int run(const Invocation& invocation) const {
    export_samples(invocation.host, request_);
    return 0;
  }

 private:
  frontend::ExportRequest request_;
};

}  // namespace
}  // namespace perfhost::exporting

PERFHOST_PLUGIN(perfhost::command<perfhost::exporting::Export>(
    "export", "Write a recording's samples for a viewer or a database"))
