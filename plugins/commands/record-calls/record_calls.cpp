#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/command.hpp>

#include "call_recording.hpp"
#include "frontend/options/sampling_options.hpp"
#include "frontend/options/target_options.hpp"
#include "frontend/workflows/record.hpp"
#include "probe_plan.hpp"
#include "support/printable.hpp"
#include "support/units.hpp"
#include "system/processes.hpp"
#include "workspace.hpp"

namespace perfhost::calls {
namespace {

std::string calls_text(std::uint64_t count) {
  return fmt::format("{} call{}", count, count == 1 ? "" : "s");
}

class RecordCalls {
 public:
  static constexpr auto arguments = "FUNCTION [-- COMMAND [ARGUMENT...]]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples = "perfhost record-calls take_order -- ./server";

  void declare(Options& options) {
    auto& recording = request_.recording;
    frontend::declare_target(options, recording.target, "Time");
    frontend::declare_descendants(options, recording.target);
    frontend::declare_duration(options, recording.duration);
    options.on_value("slower-than", "TIME",
                     "Keep the samples, running and blocked, inside the calls\nthat take longer "
                     "than this, such as 10ms",
                     [this](std::string_view text) { slower_than_ = parse_duration(text); });
    options.value("exec,x", file_, "FILE", "The program or library that has the function");
    options.flag("kernel,k", is_in_kernel_,
                 "Take the kernel's function, even if a library has one of that name");
    options.flag("callers,g", keeps_callers_, "Keep the stack of each call");
    options.value("freq,F", recording.sampling.frequency, "HZ",
                  "With --slower-than, samples a second (default: 4000)");
    options.on_value("mmap-pages,m", "PAGES", "Each CPU's buffer, in pages or as a size such as 8M",
                     [&](std::string_view text) {
                       recording.sampling.buffer_pages = capture::parse_buffer_pages(text);
                     });
    options.value("output,o", output_, "FILE", "Where to write (default: perf.data)");
    options.flag("quiet,q", is_quiet_, "Show no warnings or summary");
    declare_record_settings(options, request_);
  }

  int run(const Invocation& invocation) {
    if (invocation.arguments.empty()) throw UsageError("name the function to time");
    const auto& host = invocation.host;
    const auto& function = invocation.arguments.front();
    const std::vector command(invocation.arguments.begin() + 1, invocation.arguments.end());
    const auto machine = kernel::Machine::from_environment();
    check_request(machine, function, command);

    const Workspace workspace(machine, output_);
    LoadedFiles files(host, files_to_search(machine, command));
    const auto plan = plan_probes(host, files, function);
    if (plan.is_go && slower_than_)
      throw Error("--slower-than cannot follow a Go function: samples do not name their goroutine");
    workspace.add(plan.probes);
    complete_request(workspace, plan);
    const int status = record({host, command, invocation.command_line}, request_);
    sum_up(host, function, plan,
           write_calls(host, {request_.recording.files.path, workspace.group(), function, output_,
                              slower_than_}));
    return status;
  }

 private:
  void check_request(const kernel::Machine& machine, const std::string& function,
                     const std::vector<std::string>& command) const {
    const auto& target = request_.recording.target;
    if (command.empty() && !target.names_tasks() && !target.system_wide && target.cpus.empty())
      throw UsageError("nothing to time: give a command after --, -p PID or -a");
    if (function.empty() || function.find_first_of("?[") == 0 || function.ends_with('*'))
      throw UsageError("name one function, without a pattern");
    if (is_in_kernel_ && !file_.empty()) throw UsageError("-k and -x cannot be combined");
    if (request_.recording.sampling.frequency && !slower_than_)
      throw UsageError("-F needs --slower-than");
    if (output_ == "-" ||
        (std::filesystem::exists(output_) && !std::filesystem::is_regular_file(output_)))
      throw UsageError("option --output: expected a regular file");
    if (!file_.empty() && !symbols::ElfFile::open(file_))
      throw Error(file_ + " is not a readable ELF program or library");
    for (const int pid : target.pids) {
      if (!kernel::exists(machine, pid)) throw Error(fmt::format("there is no process {}", pid));
    }
    if (kernel::Machine::architecture() != "x86_64") throw Error("calls are timed only on x86-64");
  }

  std::vector<std::string> files_to_search(const kernel::Machine& machine,
                                           const std::vector<std::string>& command) const {
    if (is_in_kernel_) return {};
    const auto& target = request_.recording.target;
    auto tasks = target.pids;
    tasks.insert(tasks.end(), target.tids.begin(), target.tids.end());
    auto paths = !tasks.empty() || command.empty() ? files_of_processes(machine, tasks)
                                                   : files_of_command(command.front());
    if (!file_.empty()) paths.insert(paths.begin(), file_);
    return paths;
  }

  // Exits are turned on first and off first, so no call's return is missed before another's is
  // seen.
  void complete_request(const Workspace& workspace, const ProbePlan& plan) {
    std::vector<std::string> events;
    if (slower_than_) events.emplace_back("cpu-clock");
    if (std::ranges::count(plan.probes, exit_event, &kernel::Probe::name) != 0)
      events.push_back(fmt::format("{}:{}/period=1,call-graph=no/", workspace.group(), exit_event));
    events.push_back(fmt::format("{}:{}/period=1,call-graph={}/", workspace.group(), entry_event,
                                 keeps_callers_ ? "auto" : "no"));
    request_.events.put_first(events);
    if (slower_than_ || keeps_callers_) request_.stacks.choose("auto");
    request_.is_quiet = true;
    auto& recording = request_.recording;
    recording.files.path = workspace.folder() + "/probes.data";
    recording.sampling.off_cpu = slower_than_.has_value();
    recording.sampling.content.fields |= PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
  }

  void sum_up(const Host& host, const std::string& function, const ProbePlan& plan,
              const CallCounts& counts) const {
    if (counts.unfinished != 0) {
      host.warn("left out " + calls_text(counts.unfinished) +
                " with no return: still running, or left by an exception, longjmp, exit or a jump "
                "through a pointer");
    }
    if (counts.in_gaps != 0) {
      host.warn(
          "left out " + calls_text(counts.in_gaps) +
          " during which records were lost. That happens more to long calls: use a larger -m");
    }
    if (is_quiet_) return;
    const auto line =
        fmt::format("Wrote {} of {} in {}{} to {}", calls_text(counts.timed), function, plan.place,
                    slower_than_ ? fmt::format(", {} slow,", counts.slow) : "", output_);
    std::fprintf(stderr, "[ perfhost record-calls: %s ]\n", printable(line).c_str());
  }

  frontend::RecordRequest request_;
  std::optional<std::uint64_t> slower_than_;
  std::string file_;
  std::string output_ = "perf.data";
  bool is_in_kernel_ = false;
  bool keeps_callers_ = false;
  bool is_quiet_ = false;
};

}  // namespace
}  // namespace perfhost::calls

PERFHOST_PLUGIN(perfhost::command<perfhost::calls::RecordCalls>(
    "record-calls", "Record each call of a function with its duration, as latency does"))
