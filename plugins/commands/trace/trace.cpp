#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <perfhost/command.hpp>

#include "capture_options.hpp"
#include "frontend/options/reading_options.hpp"
#include "live.hpp"
#include "os/output_file.hpp"
#include "record_command.hpp"
#include "replay.hpp"
#include "support/habits.hpp"
#include "support/perf_name.hpp"

namespace perfhost::trace {
namespace {

class Trace {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples =
      "perfhost trace -e file --failure ls /missing\n"
      "perfhost trace -s --sched -F all --syscalls make";
  static constexpr auto takes_options_of = "frames/1";
  static constexpr bool is_everyday = true;

  void declare(Options& options) {
    const auto choose = [this](std::string_view list) { view_.selection.add(list, table_); };
    options.on_value("event,e", "NAME[,...]",
                     "System calls or tracepoints. Globs work, 'file' is the calls that take\n"
                     "a path, and !CALLS leaves those out",
                     choose);
    options.on_value("expr", "NAME[,...]", "Another name for --event", choose);
    options.custom(
        "syscalls", PERFHOST_VALUE_NONE, "",
        "Show calls too, with -F or an -e of tracepoints alone",
        [this](const Options::Use& use) { view_.selection.include_calls(!use.negated); });
    capture_.declare(options, view_.selection);
    options.value("input,i", input_, "FILE", "Read what 'trace record' wrote; - is a pipe");
    options.flag("force,f", force_, "Read a file that another user owns");
    options.value("output,o", output_, "FILE",
                  "Where to write (default: standard error; - is standard output)");
    options.flag("summary,s", only_summary_, "Show only each thread's counts and times");
    options.flag("with-summary,S", view_.with_summary,
                 "Show each thread's counts and times after the calls");
    options.flag("errno-summary", view_.with_error_counts,
                 "Count each kind of error in the summary");
    options.value("duration", view_.least_milliseconds, "MS", "Only calls that took this long");
    options.flag("failure", view_.only_failures, "Only calls that failed");
    options.value("max-events", view_.most_lines, "N", "Stop after N calls and events");
    options.on_value("filter-pids", "PID[,...]", "Leave out these processes",
                     [this](std::string_view list) {
                       for (const auto& pid : split_list(list))
                         view_.hidden_pids.insert(parse_number<int>(pid));
                     });
    frontend::declare_switches(options, view_.switches);
    options.flag("time,T", view_.style.whole_times,
                 "Show the clock's time, not that since the start");
    declare_layout(options);
  }

  int run(const Invocation& invocation) {
    if (!(view_.least_milliseconds >= 0)) throw UsageError("--duration cannot be negative");
    const auto& selection = view_.selection;
    if (!selection.has_calls() && selection.events().empty() && !selection.faults().any() &&
        input_.empty()) {
      throw UsageError("--no-syscalls needs a tracepoint in -e, or -F");
    }
    view_.with_run_times = capture_.request.sampling.content.switches;
    view_.with_lines = !only_summary_ && (view_.with_summary || !view_.with_error_counts);
    view_.with_summary = view_.with_summary || !view_.with_lines || view_.with_run_times;
    if (!view_.style.event_form && runs_as_perf(invocation))
      view_.style.event_form = EventForm::fields;
    view_.style.most_frames = most_frames_.value_or(UINT32_MAX);
    return input_.empty() ? run_live(invocation) : read_file(invocation);
  }

 private:
  void declare_layout(Options& options) {
    auto& style = view_.style;
    options.flag("comm", style.with_names, "Show the names of threads (default)");
    options.value("max-stack", most_frames_, "N", "Show N frames. Implies --call-graph dwarf");
    options.value("min-stack", style.least_frames, "N",
                  "Only lines that have N frames or more. Implies --call-graph dwarf");
    options.flag("kernel-syscall-graph", style.kernel_frames,
                 "Show the kernel's frames under system calls too");
    const auto form = [&](std::string_view name, EventForm chosen, std::string help) {
      options.custom(name, PERFHOST_VALUE_NONE, "", std::move(help),
                     [&style, chosen](const Options::Use& use) {
                       style.event_form = use.negated ? EventForm::named : chosen;
                     });
    };
    form("libtraceevent_print", EventForm::kernels,
         "Show a tracepoint just as the kernel words it, without names from BTF");
    form("force-btf", EventForm::fields,
         "Show each field of a tracepoint by its type, as perf does");
    options.flag("print-sample", view_.with_samples,
                 "Also show each sample's event, time, thread and CPU");
    options.flag("tool_stats", view_.with_statistics,
                 "At the end, count the paths shown and the descriptors named from /proc");
    declare_habit(options, "sort-events", "Take events in the order of their times");
  }

  int read_file(const Invocation& invocation) {
    const auto& target = capture_.request.target;
    if (!invocation.arguments.empty() || target.names_tasks() || target.system_wide ||
        !target.cpus.empty() || !view_.selection.events().empty()) {
      throw UsageError("-i takes no command, -p, -t, -u, -a, -C, -G or tracepoint");
    }
    const auto& sampling = capture_.request.sampling;
    if (sampling.buffer_pages || !sampling.inherit || !capture_.with_paths ||
        sampling.starts_paused) {
      throw UsageError("-D, -m, --no-inherit and --no-paths are for recording, not for -i");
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
    if ((most_frames_ || view_.style.least_frames != 0) &&
        graph.mode == capture::CallGraph::Mode::none) {
      graph = capture::CallGraph::parse("dwarf");
    }
    if (!view_.with_lines) capture_.with_paths = false;
    const auto& selection = view_.selection;
    const bool names_descriptors =
        view_.with_lines && target.cpus.empty() &&
        std::ranges::any_of(table_.all(), [&](const auto& each) {
          return selection.has(each.second) && each.second.takes(Kind::descriptor);
        });
    const auto wants = [&](const CallType& type) {
      return selection.has(type) || (names_descriptors && Descriptors::depends_on(type));
    };
    if (capture_.with_paths) copy_paths(invocation, wants);
    view_.named_events = capture_.choose_events(invocation.host, selection, table_, wants);
    open_output();
    if (!invocation.arguments.empty() && !target.names_tasks() && !target.system_wide) {
      view_.parent = getpid();
    }
    if (names_descriptors) {
      // Any of them may be closed during a delay.
      view_.descriptors =
          request.sampling.starts_paused
              ? Descriptors()
              : open_descriptors(view_.parent ? std::vector{getpid()} : target.pids);
      view_.names_from_proc = view_.descriptors->size();
    }
    const bool is_everywhere = !view_.parent && !target.names_tasks();
    for (const int pid : own_processes(is_everywhere && isatty(fileno(view_.file)) != 0)) {
      view_.hidden_pids.insert(pid);
    }
    request.files.build_ids = capture::BuildIds::ignored;
    request.keeps_names = graph.mode != capture::CallGraph::Mode::none || selection.faults().any();
    const int status = record_live(request, invocation, [&](perfdata::Input input) {
      // The recorder writes nothing until it has opened its events.
      pollfd header{input.file.get(), POLLIN, 0};
      if (poll(&header, 1, -1) == 1 && (header.revents & POLLIN) != 0) publish();
      replay(invocation.host, std::move(input), table_, view_);
    });
    publish();
    if (const auto dropped = copies_ ? copies_->count_dropped() : 0; dropped != 0)
      invocation.host.warn(
          fmt::format("{} paths came too fast, and are shown as addresses", dropped));
    return status;
  }

  // Without BPF, tracepoints give what they can.
  void copy_paths(const Invocation& invocation,
                  const std::function<bool(const CallType&)>& wants) try {
    if (std::ranges::none_of(table_.all(), [&](const auto& each) {
          return wants(each.second) && each.second.takes(Kind::path);
        }))
      return;
    view_.copies =
        &copies_.emplace(invocation.host, table_, wants, capture_.is_for_whole_cpus(invocation));
    capture_.with_paths = false;
  } catch (const Error& error) {
    capture_.why_no_bpf = error.what();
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
  std::optional<PathCopies> copies_;
  std::string input_;
  std::string output_;
  std::optional<kernel::OutputFile> file_;
  std::optional<std::uint32_t> most_frames_;
  bool only_summary_ = false;
  bool force_ = false;
};

}  // namespace
}  // namespace perfhost::trace

PERFHOST_PLUGIN(perfhost::command<perfhost::trace::Trace>(
                    "trace", "Show system calls as they are made, without stopping the program"),
                perfhost::command<perfhost::trace::TraceRecord>(
                    "trace record", "Record system calls for 'trace -i'"))
