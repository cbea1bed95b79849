#include "capture/recorder.hpp"

#include <algorithm>
#include <map>
#include <perfhost/plugin.hpp>
#include <set>
#include <system_error>

#include "capture/cache_filling.hpp"
#include "capture/control_channel.hpp"
#include "capture/existing_state.hpp"
#include "capture/file_holding.hpp"
#include "capture/guests.hpp"
#include "capture/provenance.hpp"
#include "capture/sampler.hpp"
#include "capture/tracer.hpp"
#include "kernel/processes.hpp"
#include "live/rewrite_thread.hpp"

namespace perfhost::capture {
namespace {

using kernel::Workload;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// A process that lives this long has its files held. A rewritten round waits for the next, so twice
// this is what a SIGKILL can lose.
constexpr auto drain_interval = 50ms;
constexpr auto never = Clock::time_point::max();

std::unique_ptr<live::Rewriter> make_rewriter(const kernel::Machine& machine,
                                              const SamplingRequest& request,
                                              const Sampler& sampler,
                                              const symbols::HeldFiles& held) {
  live::RewriteSettings settings{.keeps_switches = request.content.switches, .held_files = &held};
  if (request.off_cpu) settings.blocking_event = request.events.size();
  if (!live::Rewriter::is_needed(sampler.events(), settings)) return nullptr;
  return std::make_unique<live::Rewriter>(machine, sampler.events(), settings);
}

Workload::Output workload_output(const OutputFile& output) {
  // What the workload prints must not end up inside a piped recording.
  return output.takes_standard_output() ? Workload::Output::to_stderr : Workload::Output::inherited;
}

class Recorder {
 public:
  // The output is opened before signals are blocked: opening a FIFO may wait for ever.
  Recorder(const kernel::Machine& machine, const RecordRequest& request,
           const Invocation& invocation, std::unique_ptr<OutputFile> output)
      : machine_(machine),
        request_(request),
        guests_(describe_guest_kernels(invocation.host)),
        warn_([&](const std::string& message) { invocation.host.warn(message); }),
        cache_(request.files.build_ids == BuildIds::cached
                   ? cache::BuildIdCache::of(invocation.host)
                   : std::nullopt),
        control_(request.control.empty() ? ControlChannel() : ControlChannel(request.control)),
        supervisor_(warn_, request.files.rotation.on_signal || request.trace.takes_snapshots),
        target_(
            resolve_target(machine, request.target,
                           supervisor_.prepare(invocation.arguments, workload_output(*output)))),
        sampler_(machine, request.sampling, target_, warn_),
        rewriter_(make_rewriter(machine, request.sampling, sampler_, *held_)),
        files_(machine, request.files, std::move(output),
               rewriter_ ? rewriter_->stored_events() : sampler_.events(),
               features_of(invocation)) {
    if (request.trace.decoder) tracer_.emplace(request.trace, sampler_, files_, warn_);
    const auto write = [this](std::string_view records) { files_.write_round(records); };
    if (rewriter_) {
      rewriting_.emplace(*rewriter_, write);
    } else if (request.write_queue_bytes != 0) {
      rewriting_.emplace(request.write_queue_bytes, write);
    }
    for (const auto& thread : target_.threads) processes_.insert(thread.pid);
  }

  RecordResult run() {
    start();
    while (!is_stopped_ && !supervisor_.should_stop() &&
           (sampler_.has_live_threads() || target_.kind == Target::Kind::workload)) {
      const bool was_signalled = supervisor_.take_switch_signal();
      if (was_signalled) take_snapshot();
      if ((was_signalled && request_.files.rotation.on_signal) || is_time_to_switch())
        switch_files();
      wait();
      drain();
      if (request_.files.most_bytes != 0 && files_.total_size() >= request_.files.most_bytes) {
        warn_("the recording has reached --max-size");
        break;
      }
    }
    sampler_.stop();
    if (tracer_) tracer_->finish();
    RecordResult result{.path = close_file(sampler_.lost_samples()),
                        .totals = files_.totals(),
                        .exit_status = supervisor_.finish(),
                        .held_files = held_};
    if (cache_)
      result.cache_problems =
          fill_cache(*cache_, machine_, *held_, files_.sampled_builds(), result.totals);
    return result;
  }

 private:
  perfdata::Features features_of(const Invocation& invocation) const {
    auto features = describe_recording(machine_, invocation, sampler_.requests());
    if (!guests_.build_ids.empty() && request_.files.build_ids != BuildIds::ignored)
      features[perfdata::Feature::build_ids] = guests_.build_ids;
    return features;
  }

  void start() {
    // Enabled first, so that nothing mapped while procfs is being read is missed.
    sampler_.start();
    if (tracer_) tracer_->set_running(!request_.sampling.starts_paused);
    describe_existing_state(target_.kind == Target::Kind::workload);
    supervisor_.start();
    files_.publish();
    if (request_.delay > 0ms) start_time_ = Clock::now() + request_.delay;
  }

  void describe_existing_state(bool is_before_exec) {
    const ExistingState existing(machine_, sampler_.events());
    round_ += existing.describe_kernel() + existing.describe_guests(guests_.mappings) +
              existing.describe_cgroups();
    if (rewriter_) round_ += existing.describe_kernel_symbols(rewriter_->kernel_symbols());
    if (is_before_exec) {
      const auto [pid, tid] = target_.threads.front();
      round_ += existing.describe_name(pid, tid, Workload::name_before_exec);
    } else {
      for (const auto& [pid, tids] : existing_processes()) {
        round_ += existing.describe_process(pid, tids);
        sampler_.drain_into(round_);
      }
    }
    drain();
    if (const auto time = request_.files.rotation.time; time != 0s)
      switch_time_ = Clock::now() + time;
  }

  std::map<int, std::vector<int>> existing_processes() const {
    const auto pids = target_.kind == Target::Kind::system
                          ? kernel::list_processes(machine_)
                          : std::vector(processes_.begin(), processes_.end());
    std::map<int, std::vector<int>> threads_by_pid;
    for (const int pid : pids) threads_by_pid[pid] = kernel::list_threads(machine_, pid);
    return threads_by_pid;
  }

  void wait() {
    const auto now = Clock::now();
    const auto until = std::clamp(std::min(start_time_, switch_time_), now, now + drain_interval);
    std::array<pollfd, 2> others = {
        {{supervisor_.descriptor(), POLLIN}, {control_.descriptor(), POLLIN}}};
    sampler_.wait(others, std::chrono::ceil<std::chrono::milliseconds>(until - now));
    if (Clock::now() >= start_time_) set_sampling(true);
    if (others[1].revents == 0) return;
    control_.serve({{"enable", [this] { set_sampling(true); }},
                    {"disable", [this] { set_sampling(false); }},
                    {"snapshot", [this] { take_snapshot(); }},
                    {"stop", [this] { is_stopped_ = true; }}},
                   warn_);
  }

  void set_sampling(bool is_on) {
    start_time_ = never;
    sampler_.set_sampling(is_on);
    if (tracer_) tracer_->set_running(is_on);
  }

  void take_snapshot() {
    if (tracer_ && request_.trace.takes_snapshots) tracer_->take_snapshot();
  }

  void drain() {
    if (tracer_) tracer_->drain();
    sampler_.drain_into(round_);
    hold_mapped_files(*held_, round_, adds_build_ids());
    if (request_.files.rotation.is_on()) note_new_processes();
    if (rewriting_) return rewriting_->submit(round_);
    files_.write_round(round_);
    round_.clear();
  }

  // Only where the kernel adds them too, so that whatever reads its records reads ours.
  bool adds_build_ids() const {
    return std::ranges::any_of(sampler_.events(),
                               [](const auto& event) { return event.attributes.build_id != 0; });
  }

  // Each file of a series must describe them again.
  void note_new_processes() {
    for (std::string_view rest = round_; !rest.empty();) {
      const kernel::Record record(rest.data(), kernel::ByteOrder::native);
      if (record.type() == PERF_RECORD_FORK)
        processes_.insert(kernel::TaskRecord::parse(record).pid);
      rest.remove_prefix(record.size());
    }
  }

  bool is_time_to_switch() const {
    const std::uint64_t limit = request_.files.rotation.bytes;
    return Clock::now() >= switch_time_ || (limit != 0 && files_.current_size() >= limit);
  }

  std::string close_file(std::uint64_t lost_in_all) {
    sampler_.snapshot_into(round_);
    drain();
    if (rewriting_) rewriting_->settle(time_by(sampler_.events().front().attributes));
    return files_.close(lost_in_all);
  }

  void switch_files() {
    request_.on_switch(close_file(0));
    files_.open_next();
    std::erase_if(processes_, [this](int pid) { return !kernel::task_status(machine_, pid); });
    describe_existing_state(false);
  }

  // The kernel's default clock cannot be read from here, and then the time is not needed.
  static std::uint64_t time_by(const perf_event_attr& attributes) {
    return attributes.use_clockid ? kernel::read_clock(attributes.clockid) : 0;
  }

  const kernel::Machine& machine_;
  const RecordRequest& request_;
  GuestKernels guests_;
  Warn warn_;
  std::optional<cache::BuildIdCache> cache_;
  ControlChannel control_;
  Supervisor supervisor_;
  Target target_;
  Sampler sampler_;
  std::shared_ptr<symbols::HeldFiles> held_ = std::make_shared<symbols::HeldFiles>(machine_);
  std::unique_ptr<live::Rewriter> rewriter_;
  RecordingFiles files_;
  std::optional<Tracer> tracer_;
  std::optional<live::RewriteThread> rewriting_;
  std::string round_;
  std::set<int> processes_;
  Clock::time_point start_time_ = never;
  Clock::time_point switch_time_ = never;
  bool is_stopped_ = false;
};

}  // namespace

RecordResult record(const kernel::Machine& machine, const RecordRequest& request,
                    const Invocation& invocation) {
  try {
    return Recorder(machine, request, invocation, std::make_unique<OutputFile>(request.files.path))
        .run();
  } catch (const std::system_error& error) {
    const int cause = error.code().value();
    if (cause == EPIPE) throw Error("", 128 + SIGPIPE);
    if (cause != ENOSPC && cause != EDQUOT && cause != EFBIG) throw;
    throw Error(request.files.path + ": " + error.what() + ". What was written can still be read");
  }
}

}  // namespace perfhost::capture
