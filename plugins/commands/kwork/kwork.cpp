// Written on the SDK alone.
#include <perfhost/suggest.hpp>

#include "timehist.hpp"
#include "top.hpp"
#include "totals.hpp"

namespace perfhost::kwork {
namespace {

class KworkCommand {
 public:
  static constexpr auto arguments = "record|report|latency|timehist|top [ARGUMENT...]";
  static constexpr auto examples =
      "perfhost kwork record sleep 10\n"
      "perfhost kwork report";

  // These may come before the action, and the host then hands them on to it.
  void declare(Options& options) {
    source_.declare(options);
    source_.declare_dump(options);
    classes_.declare(options, "the first three");
  }

  static int run(const Invocation& invocation) {
    if (invocation.arguments.empty())
      throw UsageError("kwork needs one of record, report, latency, timehist and top");
    throw UsageError(unknown_name_message("action", invocation.arguments.front(),
                                          {"record", "report", "latency", "timehist", "top"}));
  }

 private:
  TraceSource source_;
  Classes classes_;
};

class RecordCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples = "perfhost kwork record -k sched,irq,softirq sleep 10";
  static constexpr auto passes_options_to = "record";

  void declare(Options& options) {
    classes_.declare(options, "all but sched, which top needs");
    declare_unneeded_force(options);
  }

  int run(const Invocation& invocation) const {
    CommandCall call{"record", {{"all-cpus"}, {"mmap-pages", "1024"}}, {}, invocation.arguments};
    const auto add = [&](bool is_wanted, const char* events) {
      if (is_wanted) call.options.push_back({"event", events});
    };
    add(classes_.admits(Class::irq), "irq:irq_handler_entry,irq:irq_handler_exit");
    add(classes_.admits(Class::softirq), "irq:softirq_raise,irq:softirq_entry,irq:softirq_exit");
    add(classes_.admits(Class::workqueue),
        "workqueue:workqueue_activate_work,workqueue:workqueue_execute_start,"
        "workqueue:workqueue_execute_end");
    add(classes_.names(Class::sched), "sched:sched_switch");
    invocation.host.run_command(call);
    return 0;
  }

 private:
  Classes classes_;
};

}  // namespace
}  // namespace perfhost::kwork

PERFHOST_PLUGIN(perfhost::command<perfhost::kwork::KworkCommand>(
                    "kwork", "Trace interrupts, softirqs and work queues, and show their times"),
                perfhost::command<perfhost::kwork::RecordCommand>(
                    "kwork record,kwork rec,kwork reco,kwork recor",
                    "Record interrupts, softirqs and work queues on all CPUs"),
                perfhost::command<perfhost::kwork::ReportCommand>(
                    "kwork report,kwork rep,kwork repo,kwork repor",
                    "Show how long each interrupt, softirq and work function ran"),
                perfhost::command<perfhost::kwork::LatencyCommand>(
                    "kwork latency,kwork lat,kwork late,kwork laten,kwork latenc",
                    "Show how long softirqs and work items waited to run"),
                perfhost::command<perfhost::kwork::TimehistCommand>(
                    "kwork timehist", "Show each run of an interrupt, a softirq or a work item"),
                perfhost::command<perfhost::kwork::TopCommand>(
                    "kwork top", "Show each thread's time on the CPUs, without interrupts"))
