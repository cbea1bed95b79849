#include "capture/recorder.hpp"

#include <algorithm>
#include <map>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "capture/cache_filling.hpp"
#include "capture/existing_state.hpp"
#include "capture/provenance.hpp"
#include "capture/sampler.hpp"
#include "kernel/processes.hpp"

namespace perfhost::capture {
namespace {

using kernel::Workload;

class Recorder {
 public:
  Recorder(const kernel::Machine& machine, const RecordRequest& request,
           const Invocation& invocation)
      : machine_(machine),
        warn_([&](const std::string& message) { invocation.host.warn(message); }),
        cache_(request.build_ids == BuildIds::cached ? cache::BuildIdCache::of(invocation.host)
                                                     : std::nullopt),
        output_(request.output_path),
        supervisor_(warn_),
        // What the workload prints must not end up inside a piped recording.
        target_(resolve_target(
            machine, request.target,
            supervisor_.prepare(invocation.arguments, output_.takes_standard_output()
                                                          ? Workload::Output::to_stderr
                                                          : Workload::Output::inherited))),
        sampler_(machine, request.sampling, target_, warn_),
        sink_(machine, output_, sampler_.events(),
              describe_recording(machine, invocation, sampler_.requests()), request.build_ids) {}

  RecordResult run() {
    start();
    while (!supervisor_.should_stop() &&
           (sampler_.has_live_threads() || target_.kind == Target::Kind::workload)) {
      sampler_.wait(supervisor_.descriptor());
      drain();
    }
    sampler_.disable();
    drain();
    sink_.write(sampler_.snapshot_overwritten());
    RecordResult result{sink_.finish(), supervisor_.finish()};
    if (cache_) {
      result.cache_problems = fill_cache(*cache_, machine_, sink_.sampled_builds(), result.totals);
    }
    return result;
  }

 private:
  void start() {
    const ExistingState existing(machine_, sampler_.events());
    sink_.write(existing.describe_kernel());
    // Enabled first, so that nothing mapped while procfs is being read is missed.
    sampler_.enable();
    if (target_.kind == Target::Kind::workload) {
      const auto [pid, tid] = target_.threads.front();
      sink_.write(existing.describe_name(pid, tid, Workload::name_before_exec));
    } else {
      for (const auto& [pid, tids] : existing_processes()) {
        sink_.write(existing.describe_process(pid, tids));
        sink_.write(sampler_.drain());
      }
    }
    supervisor_.start();
    output_.publish();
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
    // A round promises that nothing older follows, but an overwritten buffer comes last of all.
    if (std::ranges::none_of(sampler_.events(), [](const auto& event) {
          return event.attributes.write_backward != 0;
        })) {
      sink_.end_round();
    }
  }

  const kernel::Machine& machine_;
  Warn warn_;
  std::optional<cache::BuildIdCache> cache_;
  OutputFile output_;  // Before signals are blocked: opening a FIFO may wait for ever.
  Supervisor supervisor_;
  Target target_;
  Sampler sampler_;
  RecordSink sink_;
};

}  // namespace

RecordResult record(const kernel::Machine& machine, const RecordRequest& request,
                    const Invocation& invocation) {
  try {
    return Recorder(machine, request, invocation).run();
  } catch (const std::system_error& error) {
    if (error.code().value() == EPIPE) throw Error("", 128 + SIGPIPE);
    throw;
  }
}

}  // namespace perfhost::capture
