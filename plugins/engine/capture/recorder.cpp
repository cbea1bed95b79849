#include "capture/recorder.hpp"

#include <map>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "capture/existing_state.hpp"
#include "capture/sampler.hpp"
#include "kernel/processes.hpp"
#include "kernel/signal_queue.hpp"
#include "kernel/workload.hpp"

namespace perfhost::capture {
namespace {

using kernel::Workload;
using std::chrono::seconds;

std::unique_ptr<Workload> prepare_workload(const RecordRequest& request, const OutputFile& output) {
  if (request.workload.empty()) return nullptr;
  // What the workload prints must not end up inside a piped recording.
  return std::make_unique<Workload>(request.workload, output.takes_standard_output()
                                                          ? Workload::Output::to_stderr
                                                          : Workload::Output::inherited);
}

perfdata::Features describe_recording(const kernel::Machine& machine,
                                      const RecordRequest& request) {
  auto features = perfdata::describe_machine(machine);
  features[perfdata::Feature::tool_version] = perfdata::encode_text(request.tool_version);
  features[perfdata::Feature::command_line] = perfdata::encode_text_list(request.command_line);
  return features;
}

std::vector<int> signals_to_catch() {
  std::vector<int> numbers = {SIGINT, SIGTERM, SIGCHLD, SIGPIPE};
  if (!kernel::is_ignored(SIGHUP)) numbers.push_back(SIGHUP);  // nohup means carry on.
  return numbers;
}

class Recorder {
 public:
  Recorder(const kernel::Machine& machine, const RecordRequest& request, const Warn& warn)
      : machine_(machine),
        warn_(warn),
        output_(request.output_path),
        workload_(prepare_workload(request, output_)),
        signals_(signals_to_catch()),
        target_(resolve_target(machine, request.target,
                               workload_ ? std::optional(workload_->pid()) : std::nullopt)),
        sampler_(machine, request.sampling, target_, warn),
        sink_(machine, output_, sampler_.events(), describe_recording(machine, request)) {}

  RecordResult run() {
    start();
    while (!interruption_ && !(workload_ && workload_->poll_exit()) &&
           (sampler_.has_live_threads() || target_.kind == Target::Kind::workload)) {
      sampler_.wait(signals_.descriptor());
      while (const auto signal = signals_.next()) {
        if (signal->number != SIGCHLD && signal->number != SIGPIPE) interruption_ = signal;
      }
      drain();
    }
    sampler_.disable();
    drain();
    return {sink_.finish(), workload_ ? end_workload() : 0};
  }

 private:
  void start() {
    const ExistingState existing(machine_, sampler_.events());
    sink_.write(existing.describe_kernel());
    if (target_.kind == Target::Kind::workload) {
      sink_.write(
          existing.describe_name(workload_->pid(), workload_->pid(), Workload::name_before_exec));
    } else {
      // Enabled first, so that nothing mapped while procfs is being read is missed.
      sampler_.enable();
      for (const auto& [pid, tids] : existing_processes()) {
        sink_.write(existing.describe_process(pid, tids));
        sink_.write(sampler_.drain());
      }
    }
    if (workload_) start_workload();
    output_.publish();
  }

  void start_workload() {
    try {
      workload_->start();
    } catch (const std::system_error& error) {
      throw Error(error.what(), error.code().value() == ENOENT ? 127 : 126);  // As a shell does.
    }
  }

  std::map<int, std::vector<int>> existing_processes() const {
    std::map<int, std::vector<int>> threads_by_pid;
    if (target_.kind == Target::Kind::system) {
      for (const int pid : kernel::list_processes(machine_)) {
        threads_by_pid[pid] = kernel::list_threads(machine_, pid);
      }
    } else {
      for (const auto& [pid, tid] : target_.threads) threads_by_pid[pid].push_back(tid);
    }
    return threads_by_pid;
  }

  void drain() {
    const auto records = sampler_.drain();
    if (records.empty()) return;
    sink_.write(records);
    sink_.end_round();
  }

  int end_workload() {
    if (const auto status = workload_->poll_exit(); status && !interruption_) return *status;
    // Ctrl-C reached the workload too, and it may be cleaning up.
    if (interruption_ && interruption_->from_terminal) workload_->wait_for_exit(seconds(2));
    workload_->signal(SIGTERM);
    const int status = workload_->wait_for_exit(seconds(2)).value_or(0);
    if (!workload_->poll_exit()) {
      warn_("the workload, process " + std::to_string(workload_->pid()) + ", is still running");
    }
    // Being stopped on purpose is no failure.
    return status == 128 + SIGINT || status == 128 + SIGTERM ? 0 : status;
  }

  const kernel::Machine& machine_;
  const Warn& warn_;
  OutputFile output_;  // Before signals are blocked: opening a FIFO may wait for ever.
  std::unique_ptr<Workload> workload_;
  kernel::SignalQueue signals_;
  Target target_;
  Sampler sampler_;
  RecordSink sink_;
  std::optional<kernel::Signal> interruption_;
};

}  // namespace

RecordResult record(const kernel::Machine& machine, const RecordRequest& request,
                    const Warn& warn) {
  try {
    return Recorder(machine, request, warn).run();
  } catch (const std::system_error& error) {
    if (error.code().value() == EPIPE) throw Error("", 128 + SIGPIPE);
    throw;
  }
}

}  // namespace perfhost::capture
