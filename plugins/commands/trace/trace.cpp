#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <perfhost/command.hpp>

#include "capture_options.hpp"
#include "live.hpp"
#include "os/output_file.hpp"
#include "replay.hpp"
#include "support/printable.hpp"

namespace perfhost::trace {
namespace {

class Trace {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto takes_options_of = "frames/1";

  void declare(Options& options) {
    const auto choose = [this](std::string_view list) { view_.selection.add(list, table_); };
    options.on_value("event,e", "NAME[,...]",
                     "System calls or tracepoints. Globs work, 'file' is the calls that take\n"
                     "a path, and !CALLS leaves those out",
                     choose);
    options.on_value("expr", "NAME[,...]", "The same", choose);
    options.custom(
        "syscalls", PERFHOST_VALUE_NONE, "", "Show calls though -e names only tracepoints",
        [this](const Options::Use& use) { view_.selection.include_calls(!use.negated); });
    capture_.declare(options);
    options.value("input,i", input_, "FILE", "Read what 'trace record' wrote; - is a pipe");
    options.flag("force,f", force_, "Read a file that another user owns");
    options.value("output,o", output_, "FILE",
                  "Where to write (default: standard error; - is standard output)");
    options.flag("summary,s", only_summary_, "Show only each thread's counts and times");
    options.flag("with-summary,S", view_.with_summary, "Show those after the calls");
    options.flag("errno-summary", view_.with_error_counts, "Count each error there too");
    options.value("duration", view_.least_milliseconds, "MS", "Only calls that took this long");
    options.flag("failure", view_.only_failures, "Only calls that failed");
    options.value("max-events", view_.most_lines, "N", "Stop after N calls and events");
    // Undeclared, it would pass for a prefix of the next.
    options.on_value("filter", "FILTER", "Not supported", [](std::string_view) {
      throw Error("it is not supported: use record --filter");
    });
    options.on_value("filter-pids", "PID[,...]", "Leave out these processes",
                     [this](std::string_view list) {
                       for (const auto& pid : split_list(list))
                         view_.hidden_pids.insert(parse_number<int>(pid));
                     });
    options.flag("time,T", view_.style.whole_times,
                 "Show the clock's time, not that since the start");
    options.flag("comm", view_.style.with_names, "Show the names of threads (default)");
    options.value("max-stack", most_frames_, "N", "Show N frames. Implies --call-graph dwarf");
    options.flag("kernel-syscall-graph", view_.style.kernel_frames,
                 "Show the kernel's frames under system calls too");
  }

  int run(const Invocation& invocation) {
    if (!(view_.least_milliseconds >= 0)) throw UsageError("--duration cannot be negative");
    if (!view_.selection.has_calls() && view_.selection.events().empty() && input_.empty()) {
      throw UsageError("--no-syscalls needs a tracepoint in -e");
    }
    view_.with_lines = !only_summary_ && (view_.with_summary || !view_.with_error_counts);
    view_.with_summary = view_.with_summary || !view_.with_lines;
    view_.style.most_frames = most_frames_.value_or(UINT32_MAX);
    return input_.empty() ? run_live(invocation) : read_file(invocation);
  }

 private:
  int read_file(const Invocation& invocation) {
    const auto& target = capture_.request.target;
    if (!invocation.arguments.empty() || target.names_tasks() || target.system_wide ||
        !target.cpus.empty() || !view_.selection.events().empty()) {
      throw UsageError("-i takes no command, -p, -t, -u, -a, -C or tracepoint");
    }
    const auto& sampling = capture_.request.sampling;
    if (sampling.buffer_pages || !sampling.inherit || !capture_.with_paths) {
      throw UsageError("-m, --no-inherit and --no-paths are for recording, not for -i");
    }
    auto input = perfdata::Input::open(input_, force_);
    if (struct stat output{};
        stat(output_.c_str(), &output) == 0 && kernel::is_open_as(output, input.file.get())) {
      throw UsageError("-o names the recording itself");
    }
    open_output();
    view_.descriptors.emplace();
    replay(invocation.host, std::move(input), table_, view_);
    publish();
    return 0;
  }

  int run_live(const Invocation& invocation) {
    auto& request = capture_.request;
    const auto& target = request.target;
    auto& graph = request.sampling.call_graph;
    if (most_frames_ && graph.mode == capture::CallGraph::Mode::none) {
      graph = capture::CallGraph::parse("dwarf");
    }
    if (!view_.with_lines) capture_.with_paths = false;
    const auto& selection = view_.selection;
    const bool names_descriptors =
        view_.with_lines && target.cpus.empty() &&
        std::ranges::any_of(table_.all(), [&](const auto& each) {
          return selection.has(each.second) && each.second.takes(Kind::descriptor);
        });
    view_.named_events =
        capture_.choose_events(invocation.host, selection, table_, [&](const CallType& type) {
          return selection.has(type) || (names_descriptors && Descriptors::depends_on(type));
        });
    open_output();
    if (!invocation.arguments.empty() && !target.names_tasks() && !target.system_wide) {
      view_.parent = getpid();
    }
    if (names_descriptors) {
      view_.descriptors = open_descriptors(view_.parent ? std::vector{getpid()} : target.pids);
    }
    const bool is_everywhere = !view_.parent && !target.names_tasks();
    for (const int pid : own_processes(is_everywhere && isatty(fileno(view_.file)) != 0)) {
      view_.hidden_pids.insert(pid);
    }
    request.files.build_ids = capture::BuildIds::ignored;
    request.keeps_names = graph.mode != capture::CallGraph::Mode::none;
    const int status = record_live(request, invocation, [&](perfdata::Input input) {
      // The recorder writes nothing until it has opened its events.
      pollfd header{input.file.get(), POLLIN, 0};
      if (poll(&header, 1, -1) == 1 && (header.revents & POLLIN) != 0) publish();
      replay(invocation.host, std::move(input), table_, view_);
    });
    publish();
    return status;
  }

  void open_output() {
    if (output_ == "-") view_.file = stdout;
    if (output_.empty() || output_ == "-") return;
    file_.emplace(output_, kernel::OutputRules{.earlier = kernel::EarlierFile::kept_as_old});
    view_.file = file_->stream();
  }

  void publish() {
    if (file_) file_->publish();
  }

  CallTable table_;
  CaptureOptions capture_;
  View view_;
  std::string input_;
  std::string output_;
  std::optional<kernel::OutputFile> file_;
  std::optional<std::uint32_t> most_frames_;
  bool only_summary_ = false;
  bool force_ = false;
};

class TraceRecord {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";

  void declare(Options& options) {
    options.on_value(
        "event,e", "TRACEPOINT[,...]", "Record these too", [this](std::string_view list) {
          for (const auto& name : split_list(list)) {
            if (name.find(':') == std::string::npos) {
              throw UsageError("every system call is recorded: choose among them with 'trace -i'");
            }
          }
          selection_.add(list, table_);
        });
    capture_.declare(options);
    options.custom(",g", PERFHOST_VALUE_NONE, "", "Take call stacks by frame pointers",
                   [this](const Options::Use&) {
                     auto& graph = capture_.request.sampling.call_graph;
                     if (!graph.copies_stack()) graph = capture::CallGraph::parse("fp");
                   });
    options.value("output,o", capture_.request.files.path, "FILE",
                  "Where to write (default: perf.data; - is the pipe format)");
    options.flag("quiet,q", is_quiet_, "Show no warnings or summary");
  }

  int run(const Invocation& invocation) {
    selection_.include_calls(true);
    capture_.choose_events(invocation.host, selection_, table_,
                           [](const CallType&) { return true; });
    const auto result =
        capture::record(kernel::Machine::from_environment(), capture_.request, invocation);
    for (const auto& loss : result.losses) invocation.host.warn(loss);
    if (!is_quiet_) {
      fmt::print(stderr,
                 "[ perfhost trace record: Captured and wrote {:.3f} MB {} ({} samples) ]\n",
                 static_cast<double>(result.totals.bytes) / (1 << 20), printable(result.path),
                 result.totals.samples);
    }
    return result.exit_status;
  }

 private:
  CallTable table_;
  CaptureOptions capture_;
  Selection selection_;
  bool is_quiet_ = false;
};

}  // namespace
}  // namespace perfhost::trace

PERFHOST_PLUGIN(perfhost::command<perfhost::trace::Trace>(
                    "trace", "Show system calls as they are made, without stopping the program"),
                perfhost::command<perfhost::trace::TraceRecord>(
                    "trace record", "Record system calls for 'trace -i'"))
