// Written on the SDK alone.
#include <perfhost/command.hpp>
#include <perfhost/suggest.hpp>

#include "latency.hpp"
#include "map.hpp"
#include "timehist.hpp"

namespace perfhost::sched {
namespace {

// The `latency` of perf 6.1 sees no delay without sched_wakeup.
constexpr const char* recorded_events =
    "sched:sched_switch,sched:sched_stat_runtime,sched:sched_process_fork,sched:sched_wakeup_new,"
    "sched:sched_migrate_task,sched:sched_waking,sched:sched_wakeup";

class Sched {
 public:
  static constexpr auto arguments = "record|latency|map|timehist|script [ARGUMENT...]";
  static constexpr auto examples =
      "perfhost sched record -- make\n"
      "perfhost sched latency";

  // These may come before the action, and the host then hands them on to it.
  void declare(Options& options) {
    source_.declare(options);
    source_.declare_dump(options);
  }

  static int run(const Invocation& invocation) {
    if (invocation.arguments.empty())
      throw UsageError("sched needs one of record, latency, map, timehist and script");
    throw UsageError(unknown_name_message("action", invocation.arguments.front(),
                                          {"record", "latency", "map", "timehist", "script"}));
  }

 private:
  TraceSource source_;
};

struct RecordCommand {
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto passes_options_to = "record";
  static constexpr auto examples = "perfhost sched record -- make";

  static void declare(Options& options) { declare_unneeded_force(options); }

  static int run(const Invocation& invocation) {
    invocation.host.run_command(
        {.command = "record",
         .options = {{"all-cpus"}, {"mmap-pages", "1024"}, {"event", recorded_events}},
         .arguments = invocation.arguments});
    return 0;
  }
};

struct ScriptCommand {
  static constexpr auto arguments = "[ARGUMENT...]";
  static constexpr auto passes_options_to = "script";
  static constexpr auto examples = "perfhost sched script -i perf.data";

  static int run(const Invocation& invocation) {
    invocation.host.run_command({.command = "script", .arguments = invocation.arguments});
    return 0;
  }
};

class LatencyCommand {
 public:
  static constexpr auto examples = "perfhost sched latency --sort max";

  void declare(Options& options) {
    source_.declare(options);
    source_.declare_dump(options);
    options.value("sort,s", settings_.order, "COLUMN[,...]",
                  "Order by these: avg, max, switch, runtime (default), or pid");
    options.flag("pids,p", settings_.by_task, "A row for each thread, not each name");
    settings_.cpus.declare(options, "CPU,C", "Only these CPUs, such as 0-3,8");
    options.flag("all-delays", settings_.counts_preemptions,
                 "Count the delays after preemptions (default).\n"
                 "--no-all-delays counts only those after wakeups");
    options.value("format", format_, "FORMAT", "text (default), csv, json, or a plugin's");
  }

  int run(const Invocation& invocation) const {
    source_.dump_if_asked(invocation.host);
    Events events(invocation.host, source_);
    print_latencies(invocation.host, measure_latencies(events, settings_), format_);
    return 0;
  }

 private:
  TraceSource source_;
  LatencySettings settings_;
  std::string format_ = "text";
};

class MapCommand {
 public:
  static constexpr auto examples = "perfhost sched map --compact";

  void declare(Options& options) {
    source_.declare(options);
    source_.declare_dump(options);
    options.flag("compact", settings_.compact, "Give a CPU its column when it first switches");
    settings_.cpus.declare(options, "cpus", "Only these CPUs, such as 0-3,8");
    settings_.marked_cpus.declare(options, "color-cpus", "On a terminal, highlight these CPUs");
    settings_.marked_tasks.declare(options, "color-pids", "On a terminal, highlight these threads");
    options.on_value("task-name", "NAME[,...]",
                     "Only the switches to and from tasks of these names",
                     [this](std::string_view list) { settings_.add_names(list); });
    options.flag("fuzzy-name", settings_.matches_parts, "Let --task-name give any part of a name");
  }

  int run(const Invocation& invocation) const {
    if (settings_.matches_parts && settings_.names.empty())
      throw UsageError("--fuzzy-name needs --task-name");
    source_.dump_if_asked(invocation.host);
    Events events(invocation.host, source_);
    print_map(events, settings_);
    return 0;
  }

 private:
  TraceSource source_;
  MapSettings settings_;
};

class TimehistCommand {
 public:
  static constexpr auto examples = "perfhost sched timehist -i perf.data";

  void declare(Options& options) {
    source_.declare(options);
    source_.declare_dump(options);
    options.flag("summary,s", settings_.only_summary, "Show only each task's totals");
    options.flag("with-summary,S", settings_.with_summary, "Show the totals after the switches");
    options.flag("wakeups,w", settings_.wakeups, "Show wakeups too");
    options.flag("migrations,M", settings_.migrations, "Show migrations too");
    options.flag("next,n", settings_.next_task, "Show the task that comes in");
    options.flag("state", settings_.states,
                 "Show the state in which a task leaves, and total its waits by kind");
    options.flag("cpu-visual,V", settings_.cpu_visual,
                 "Mark each line's CPU in a column of its own");
    options.flag("idle-hist,I", settings_.only_idle, "Show only the switches to and from idle");
    options.flag("call-graph,g", settings_.stacks, "Show where each task stopped (default)");
    options.value("max-stack", settings_.most_frames, "N", "The most frames to show (default: 5)");
    options.flag("show-prio", settings_.shows_priority,
                 "Show the priority of the task that leaves");
    settings_.priorities.declare(options, "prio",
                                 "Only tasks of these priorities, such as 0-99,120");
    settings_.pids.declare(options, "pid,p", "Only these processes");
    settings_.tids.declare(options, "tid,t", "Only these threads");
    settings_.cpus.declare(options, "cpu,C", "Only these CPUs, such as 0-3,8");
    options.on_value("time", "START,END", "Only this time, in seconds. Either may be empty",
                     [this](std::string_view text) { settings_.span = parse_time_range(text); });
    names_.declare(options);
    options.value(",k", names_.kernel_image, "FILE", "Another name for --vmlinux");
  }

  int run(const Invocation& invocation) const {
    source_.dump_if_asked(invocation.host);
    Events events(invocation.host, source_, names_);
    print_timehist(events, settings_);
    return 0;
  }

 private:
  TraceSource source_;
  NameSources names_;
  TimehistSettings settings_;
};

}  // namespace
}  // namespace perfhost::sched

PERFHOST_PLUGIN(perfhost::command<perfhost::sched::Sched>(
                    "sched", "Trace the scheduler, and show how tasks ran and waited"),
                perfhost::command<perfhost::sched::RecordCommand>(
                    "sched record,sched rec,sched reco,sched recor",
                    "Record the scheduler's tracepoints"),
                perfhost::command<perfhost::sched::ScriptCommand>(
                    "sched script", "Print the recording's events, as script does"),
                perfhost::command<perfhost::sched::LatencyCommand>(
                    "sched latency,sched lat,sched late,sched laten,sched latenc",
                    "Show how long tasks waited for a CPU"),
                perfhost::command<perfhost::sched::MapCommand>(
                    "sched map", "Show which task each CPU ran, switch by switch"),
                perfhost::command<perfhost::sched::TimehistCommand>(
                    "sched timehist", "Show each task's wait and run time, switch by switch"))
