// Written on the SDK alone.
#include <unistd.h>

#include <filesystem>
#include <perfhost/command.hpp>
#include <perfhost/suggest.hpp>

#include "recording.hpp"
#include "report.hpp"
#include "support/printable.hpp"

namespace perfhost::lock {
namespace {

class LockCommand {
 public:
  static constexpr auto arguments = "contention|record|report|script [ARGUMENT...]";
  static constexpr auto examples = "perfhost lock contention -- ./server";

  // These may come before the action, and the host then hands them on to it.
  void declare(Options& options) { common_.declare(options); }

  static int run(const Invocation& invocation) {
    if (invocation.arguments.empty())
      throw UsageError("lock needs one of contention, record, report and script");
    throw UsageError(unknown_name_message("action", invocation.arguments.front(),
                                          {"contention", "record", "report", "script"}));
  }

 private:
  CommonOptions common_;
};

class RecordCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto passes_options_to = "record";
  static constexpr auto examples = "perfhost lock record -a sleep 5";

  void declare(Options& options) { sides_.declare(options); }

  int run(const Invocation& invocation) const {
    auto call = record_call(invocation.host, sides_, Readers::perf_too);
    call.arguments = invocation.arguments;
    invocation.host.run_command(call);
    return 0;
  }

 private:
  Sides sides_;
};

struct ScriptCommand {
  static constexpr auto arguments = "[ARGUMENT...]";
  static constexpr auto passes_options_to = "script";
  static constexpr auto examples = "perfhost lock script -i perf.data";

  static int run(const Invocation& invocation) {
    invocation.host.run_command({"script", {}, {}, invocation.arguments});
    return 0;
  }
};

class ReportCommand {
 public:
  static constexpr auto examples = "perfhost lock report -i perf.data";

  ReportCommand() { request_.rows = RowKind::lock; }

  void declare(Options& options) {
    request_.declare(options);
    request_.declare_rows(options, "combine-locks,c", RowKind::lock_name,
                          "One row for the locks of one name");
  }

  int run(const Invocation& invocation) const {
    request_.check(invocation.host);
    report(invocation.host, request_);
    return 0;
  }

 private:
  ReportRequest request_{"acquired", "acquired,contended,avg_wait,wait_total,wait_max,wait_min"};
};

class ContentionCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples = "perfhost lock contention -p server --duration 10s";

  ContentionCommand() { request_.shows_worst_stacks = true; }

  void declare(Options& options) {
    declare_measuring(options);
    request_.declare(options);
    request_.declare_rows(options, "lock-addr,l", RowKind::lock,
                          "A row for each lock, the kernel's too");
    request_.declare_rows(options, "lock-cgroup", RowKind::cgroup, "A row for each cgroup");
    request_.declare_rows(options, "lock-owner,o", RowKind::owner,
                          "A row for each thread that held a program's lock when a wait began");
    request_.selection.declare(options);
    options.value("max-stack", request_.most_frames, "N", "The most frames to show (default: 8)");
    options.value("stack-skip", request_.skipped_callers, "N",
                  "Pass over so many callers of the lock functions (default: 0)");
    options.value("field-separator,x", request_.separator, "TEXT", "Put this between the columns");
  }

  int run(const Invocation& invocation) {
    request_.selection.sides.only_kernel |= is_as_bpf_;
    request_.check(invocation.host);
    if (request_.saved_path == "-") throw UsageError("option --save: expected the name of a file");
    if (has_target_ || is_as_bpf_ || !invocation.arguments.empty()) return measure(invocation);
    if (!for_record_.empty())
      throw UsageError("--" + for_record_.front().name + " needs a command, -p, --tid or -a");
    report(invocation.host, request_);
    return 0;
  }

 private:
  void declare_measuring(Options& options) {
    const auto pass_on = [&](std::string_view names, const std::string& value_name,
                             std::string help, bool is_target) {
      options.custom(names, value_name.empty() ? PERFHOST_VALUE_NONE : PERFHOST_VALUE_REQUIRED,
                     value_name, std::move(help),
                     [this, is_target, name = names.substr(0, names.find(','))](const auto& use) {
                       for_record_.push_back(
                           {std::string(name), std::optional<std::string>(use.value), use.negated});
                       has_target_ |= is_target && !use.negated;
                     });
    };
    pass_on("pid,p", "PID[,...]", "Measure running processes, until COMMAND ends or Ctrl-C", true);
    pass_on("tid", "TID[,...]", "Measure running threads, until COMMAND ends or Ctrl-C", true);
    pass_on("all-cpus,a", "", "Measure the whole system, until COMMAND ends or Ctrl-C", true);
    pass_on("duration", "TIME", "Stop after this long, such as 10s", false);
    pass_on("call-graph", "MODE", "How stacks are taken (default: auto)", false);
    pass_on("mmap-pages,m", "SIZE", "Each CPU's buffer, in pages or such as 64M", false);
    options.flag(
        "use-bpf,b", is_as_bpf_,
        "What perf's BPF does: measure the kernel's locks alone,\nand save nothing unasked");
    options.value("save", request_.saved_path, "FILE",
                  "Write the waits as a recording (default when measuring:\nperf.data)");
  }

  int measure(const Invocation& invocation) {
    if (!request_.common.source.path.empty())
      throw UsageError("-i cannot go with a command, -p, --tid, -a or -b");
    auto& saved = request_.saved_path;
    if (saved.empty() && !is_as_bpf_) saved = "perf.data";
    const bool is_special =
        std::filesystem::exists(saved) && !std::filesystem::is_regular_file(saved);
    const ScratchFolder scratch(saved.empty() || is_special
                                    ? (std::filesystem::temp_directory_path() / "perfhost").string()
                                    : saved);
    request_.common.source.path = scratch.path() + "/perf.data";
    request_.selection.recorder = getpid();
    const int status = record(invocation);
    report(invocation.host, request_);
    if (!saved.empty() && !request_.common.is_quiet)
      std::fprintf(stderr, "[ perfhost lock: The waits are in %s ]\n", printable(saved).c_str());
    return status;
  }

  // Returns the command's exit status.
  int record(const Invocation& invocation) const {
    const auto& path = request_.common.source.path;
    auto call = record_call(invocation.host, request_.selection.sides, Readers::perfhost);
    call.options.push_back({"output", path});
    call.options.push_back({"quiet"});  // Reading gives the warnings.
    call.options.insert(call.options.end(), for_record_.begin(), for_record_.end());
    if (request_.needs_cgroups()) call.options.push_back({"all-cgroups"});
    // A wait may end on another CPU than it began on.
    if (!request_.selection.cpus.empty() && !has_target_) call.options.push_back({"all-cpus"});
    call.arguments = invocation.arguments;
    try {
      invocation.host.run_command(call);
      return 0;
    } catch (const Error& error) {
      if (*error.what() != '\0' || !std::filesystem::exists(path)) throw;
      return error.code();
    }
  }

  ReportRequest request_{"wait_total", "contended,wait_total,wait_max,avg_wait"};
  std::vector<NamedOption> for_record_;
  bool has_target_ = false;
  bool is_as_bpf_ = false;
};

}  // namespace
}  // namespace perfhost::lock

PERFHOST_PLUGIN(perfhost::command<perfhost::lock::LockCommand>(
                    "lock", "Show which locks threads wait for, and who holds them"),
                perfhost::command<perfhost::lock::ContentionCommand>(
                    "lock contention,lock con,lock cont,lock conte,lock conten,lock content,"
                    "lock contenti,lock contentio",
                    "Show the locks that were waited for longest, with waiters and holders"),
                perfhost::command<perfhost::lock::RecordCommand>(
                    "lock record,lock rec,lock reco,lock recor",
                    "Record the tracepoints of the kernel's locks and of futexes"),
                perfhost::command<perfhost::lock::ReportCommand>(
                    "lock report,lock rep,lock repo,lock repor",
                    "Show each lock of a recording, with its waits"),
                perfhost::command<perfhost::lock::ScriptCommand>(
                    "lock script", "Print the recording's events, as script does"))
