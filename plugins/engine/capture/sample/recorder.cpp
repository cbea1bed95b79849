#include "engine/capture/sample/recorder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "engine/capture/open/control_channel.hpp"
#include "engine/capture/output/cache_filling.hpp"
#include "engine/capture/output/flight_recorder.hpp"
#include "engine/capture/output/name_keeper.hpp"
#include "engine/capture/output/place_reader.hpp"
#include "engine/capture/output/provenance.hpp"
#include "engine/capture/sample/event_trigger.hpp"
#include "engine/capture/sample/existing_state.hpp"
#include "engine/capture/sample/guests.hpp"
#include "engine/capture/sample/round_queue.hpp"
#include "engine/capture/sample/sampler.hpp"
#include "engine/capture/sample/tracer.hpp"
#include "engine/symbols/store/embedded_format.hpp"
#include "os/scheduling.hpp"

namespace perfhost::capture {
namespace {

using kernel::Workload;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// A record may wait for the next round, so twice this is what a SIGKILL can lose.
constexpr auto drain_interval = 50ms;
constexpr auto hasty_interval = 10ms;  // While plugins read the processes.
// The kernel wakes us for mappings and for a buffer that is half full, but not for a few samples.
// So an idle recorder still looks, ever more seldom.
constexpr auto longest_idle_interval = 1000ms;
// For each part of a round: enough for a second of stack copies.
constexpr std::size_t most_queued_bytes_a_part = 256 << 20;
constexpr auto never = Clock::time_point::max();

std::unique_ptr<Rewriter> make_rewriter(const kernel::Machine& machine,
                                        const SamplingRequest& request, const Target& target,
                                        const Sampler& sampler, const symbols::HeldFiles& held,
                                        const Host& host) {
  RewriteSettings settings{.keeps_switches = request.content.switches,
                           .held_files = &held,
                           .host = host,
                           .link = sampler.link()};
  if (request.off_cpu) settings.off_cpu = &target;
  if (!Rewriter::is_needed(sampler.events(), settings)) return nullptr;
  return std::make_unique<Rewriter>(machine, sampler.events(), settings);
}

std::unique_ptr<EventTrigger> make_trigger(const kernel::Machine& machine,
                                           const RecordRequest& request, const Target& target) {
  if (request.switching_events.empty()) return nullptr;
  return std::make_unique<EventTrigger>(machine, request.switching_events, target,
                                        request.sampling.inherit);
}

SamplingRequest sampling_for(const RecordRequest& request, const Host& host) {
  auto sampling = request.sampling;
  sampling.host = host;
  sampling.wakes_for_mappings = true;
  // Large copies cannot then overflow the buffers.
  if (request.throttle && !sampling.call_graph.has_size)
    sampling.call_graph.stack_bytes = largest_kernel_copy(kernel::Machine::from_environment());
  if (request.files.appends && EarlierRecording::has_kernel_clock(request.files.path))
    sampling.content.keeps_kernel_clock = true;
  return sampling;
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
        host_(invocation.host),
        guests_(describe_guest_kernels(request.guest_paths)),
        warn_([&](const std::string& message) { invocation.host.warn(message); }),
        cache_(request.files.build_ids >= BuildIds::cached
                   ? cache::BuildIdCache::of(invocation.host)
                   : std::nullopt),
        control_(request.control.empty() ? ControlChannel() : ControlChannel(request.control)),
        supervisor_(warn_, request.files.rotation.on_signal || request.files.keeping.is_on() ||
                               request.trace.takes_snapshots),
        target_(
            resolve_target(machine, request.target,
                           supervisor_.prepare(invocation.arguments, workload_output(*output)))),
        trigger_(make_trigger(machine, request, target_)),
        sampler_(machine, sampling_for(request, host_), target_, warn_),
        names_(machine, sampler_.events(),
               {cache_ ? cache_->folder().string() : "", request.keeps_names,
                target_.kind == Target::Kind::system}),
        rewriter_(make_rewriter(machine, request.sampling, target_, sampler_, *names_.held_files(),
                                host_)),
        files_(machine, request.files, std::move(output),
               rewriter_ ? rewriter_->stored_events() : sampler_.events(), features_of(invocation),
               sampler_.part_count() > 1),
        writer_(rewriter_.get(), files_, sampler_.part_count()) {
    if (request.sampling.excludes_recorder) writer_.leave_out_own_samples();
    if (request.files.keeping.is_on()) keep_in_memory(invocation);
    if (request.trace.decoder) tracer_.emplace(request.trace, sampler_, files_, warn_);
    if (rewriter_) {
      const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * kernel::page_size();
      queue_.emplace(writer_, std::max(2 * most_queued_bytes_a_part,
                                       std::min(sampler_.part_count() * most_queued_bytes_a_part,
                                                memory / 16)));
    } else if (request.write_queue_bytes != 0) {
      queue_.emplace(writer_, request.write_queue_bytes);
    }
  }

  RecordResult run() {
    sample();
    return finish();
  }

 private:
  void sample() {
    const kernel::RealtimePriority priority(request_.sampling.draining.realtime_priority);
    start();
    while (!is_stopped_ && !supervisor_.should_stop() &&
           (sampler_.has_live_threads() || target_.kind == Target::Kind::workload)) {
      const bool was_signalled = supervisor_.take_switch_signal();
      if (was_signalled) take_snapshot();
      const bool has_fired = trigger_ && trigger_->take_firing();
      if ((was_signalled && request_.files.rotation.on_signal) || has_fired || is_time_to_switch())
        switch_files();
      if (flight_) flight_->attend(was_signalled);
      if (wait() && has_enough_to_drain()) {
        ++wakeups_;
        drain();
      } else {
        sampler_.drain_tracking_into(round_);
        settle_names();
      }
      if (request_.files.most_bytes != 0 && files_.total_size() >= request_.files.most_bytes) {
        warn_("the recording has reached --max-size");
        break;
      }
    }
    sampler_.stop();
  }

  RecordResult finish() {
    if (tracer_) tracer_->finish();
    if (flight_) flight_->note_end();
    describe_final_state();
    flush();
    // A JIT may write down its code only as it ends.
    std::optional<int> status;
    if (auto* jits = names_.jit_logger(); jits != nullptr && jits->follows_any())
      status = supervisor_.finish();
    RecordResult result{.path = close_file(sampler_.losses()),
                        .totals = files_.totals(),
                        .exit_status = status ? *status : supervisor_.finish(),
                        .held_files = names_.held_files(),
                        .has_unidentified_code = has_unidentified_code_,
                        .sampled_builds = files_.sampled_builds(),
                        .wakeups = wakeups_ + 1};
    result.losses = perfdata::describe_losses(
        {result.totals.lost_samples, result.totals.lost_others}, files_.events());
    if (const auto lost = result.held_files->lost(); !lost.empty()) {
      result.losses.push_back(fmt::format(
          "{}{} changed or went while it was recorded, and there were too few descriptors to keep "
          "it, so its code has no names: raise 'ulimit -Hn', which is {}",
          lost.front(), lost.size() > 1 ? fmt::format(" (and {} more)", lost.size() - 1) : "",
          kernel::open_file_limit()));
    }
    if (cache_) {
      result.cache_problems = fill_cache(*cache_, machine_, *names_.held_files(),
                                         files_.sampled_builds(), result.totals);
    }
    return result;
  }

  perfdata::Features features_of(const Invocation& invocation) const {
    auto features = describe_recording(machine_, invocation, sampler_.requests());
    if (!guests_.build_ids.empty() && request_.files.build_ids != BuildIds::ignored)
      features[perfdata::Feature::build_ids] = guests_.build_ids;
    return features;
  }

  void keep_in_memory(const Invocation& invocation) {
    if (request_.trace.decoder) throw UsageError("--keep is for samples: a trace takes --snapshot");
    const auto& keeping = request_.files.keeping;
    const auto is_recorded = [this](int pid) {
      if (!sampler_.covers(pid)) drain();  // Its fork may be among the records.
      return sampler_.covers(pid);
    };
    const auto on_written = [this](const std::string& path, bool has_unidentified_code) {
      has_unidentified_code_ |= has_unidentified_code && request_.keeps_names;
      request_.on_switch(path);
    };
    flight_.emplace(machine_, keeping, files_,
                    keeping.function.empty()
                        ? std::vector<FunctionEntries>()
                        : find_function_entries(host_, machine_, keeping.function, target_,
                                                invocation.arguments),
                    FlightRecorder::Hooks{is_recorded, [this] { flush(); }, on_written, warn_});
  }

  void start() {
    // Enabled first, so that nothing mapped while procfs is being read is missed.
    sampler_.start();
    if (trigger_) trigger_->start();
    if (request_.throttle) {
      const std::uint32_t copy = sampler_.requests().front().attributes.sample_stack_user;
      request_.throttle->start(sampler_.writers_of(0).at(0).ring->size(),
                               copy == token_stack_copy ? 0 : copy);
    }
    if (target_.with_descendants) sampler_.adopt_descendants();
    if (tracer_) tracer_->set_running(!request_.sampling.starts_paused);
    describe_existing_state(target_.kind == Target::Kind::workload);
    supervisor_.start();
    files_.publish();
    if (request_.delay > 0ms) start_time_ = Clock::now() + request_.delay;
    if (request_.duration != 0ms)
      supervisor_.stop_after(request_.duration + std::max(request_.delay, 0ms));
    if (const auto& pids = target_.forbidden_descendants; !pids.empty())
      warn_(fmt::format("leaving out children that this user may not sample: {}",
                        fmt::join(pids, ", ")));
  }

  void describe_processes(const ExistingState& existing) {
    const auto take = [this](const std::string& records) {
      round_.tracked.records += records;
      settle_names();
      sampler_.drain_into(round_);
    };
    existing.describe_processes(sampler_.running_processes(), take, warn_);
  }

  void describe_final_state() {
    const auto& synthesis = request_.sampling.synthesis;
    if (!synthesis.repeats_at_end) return;
    const auto& events = sampler_.events();
    describe_processes(
        {machine_, events, kernel::event_time(events.front().attributes), synthesis});
  }

  void describe_existing_state(bool is_before_exec) {
    const ExistingState existing(machine_, sampler_.events(), 0, request_.sampling.synthesis);
    round_.tracked.records += existing.describe_kernel() +
                              existing.describe_guests(guests_.mappings) +
                              existing.describe_cgroups();
    if (rewriter_) round_.tracked.records += rewriter_->names();
    if (is_before_exec) {
      const auto [pid, tid] = target_.threads.front();
      round_.tracked.records += existing.describe_name(pid, tid, Workload::name_before_exec);
    } else {
      describe_processes(existing);
    }
    drain();
    file_start_ = Clock::now();
    if (const auto time = request_.files.rotation.time; time != 0s)
      switch_time_ = Clock::now() + time;
  }

  // Somebody may be watching a stream, and a JIT or a hardware trace may have news of its own.
  Clock::duration interval() {
    if (hasty_rounds_ != 0) return hasty_interval;
    const auto* jits = names_.jit_logger();
    if (files_.is_stream() || tracer_ || (jits != nullptr && jits->follows_any()) ||
        !sampler_.wakes_for_mappings() || round_.size() != 0 || (flight_ && flight_->is_busy()))
      return drain_interval;
    return std::clamp<Clock::duration>((last_drain_ - last_records_) / 2, drain_interval,
                                       longest_idle_interval);
  }

  // False if it ended only for new mappings, and the samples can wait.
  bool wait() {
    const auto now = Clock::now();
    const auto until = std::max(now, std::min({start_time_, switch_time_, supervisor_.deadline(),
                                               last_drain_ + interval()}));
    std::array<pollfd, 3> others = {{{supervisor_.descriptor(), POLLIN},
                                     {control_.descriptor(), POLLIN},
                                     {trigger_ ? trigger_->descriptor() : -1, POLLIN}}};
    const bool is_due =
        sampler_.wait(others, std::chrono::ceil<std::chrono::milliseconds>(until - now));
    if (Clock::now() >= start_time_) set_sampling(true);
    if (others[1].revents == 0) return is_due || Clock::now() >= until;
    control_.serve({{"enable", [this] { set_sampling(true); }},
                    {"disable", [this] { set_sampling(false); }},
                    {"snapshot", [this] { take_snapshot(); }},
                    {"stop", [this] { is_stopped_ = true; }}},
                   warn_);
    return true;
  }

  // All buffers wait together, since a round promises that nothing older follows the next. Traces,
  // and plugins that read the processes, cannot wait.
  bool has_enough_to_drain() {
    const std::size_t least = request_.sampling.draining.least_bytes;
    if (least <= 1 || tracer_ || hasty_rounds_ != 0 || round_.size() >= least ||
        sampler_.has_waiting(least))
      return true;
    last_drain_ = Clock::now();
    return false;
  }

  void set_sampling(bool is_on) {
    start_time_ = never;
    empty_rounds_ = 0;  // The next finds the threads that are blocked by now.
    sampler_.set_sampling(is_on);
    if (!is_on && request_.sampling.off_cpu) flush();  // It ends the waits.
    if (tracer_) tracer_->set_running(is_on);
  }

  void take_snapshot() {
    if (tracer_ && request_.trace.takes_snapshots) tracer_->take_snapshot();
  }

  void settle_names() {
    names_.settle(std::span(round_.tracked.records)
                      .subspan(std::exchange(settled_, round_.tracked.records.size())));
  }

  void log_jits(bool is_last) {
    auto* jits = names_.jit_logger();
    if (jits == nullptr) return;
    jits->poll(is_last);
    files_.add_to_jit_log(jits->take());
  }

  void drain() {
    last_drain_ = Clock::now();
    hasty_rounds_ =
        sampler_.link()->wants_haste.exchange(false) ? 20 : std::max(hasty_rounds_ - 1, 0);
    if (tracer_) tracer_->drain();
    if (request_.throttle) request_.throttle->begin_drain();
    sampler_.begin_round(round_);
    settle_names();
    settled_ = 0;
    const bool has_tracked = round_.size() != 0;
    const bool is_early = queue_ && queue_->is_idle(sampler_.has_huge_samples() ? 1000ms : 0ms);
    sampler_.end_round(round_, is_early ? writer_.start_early(round_) : nullptr);
    if (request_.throttle) request_.throttle->end_drain();
    log_jits(false);
    if (has_tracked || round_.size() != 0) {
      last_records_ = last_drain_;
      empty_rounds_ = 0;
    } else if (++empty_rounds_ > 2 && hasty_rounds_ == 0) {
      return round_.clear();  // Two have let go of all that was held back.
    }
    queue_ ? queue_->submit(round_) : writer_.write(round_);
  }

  bool is_time_to_switch() const {
    const std::uint64_t limit = request_.files.rotation.bytes;
    return Clock::now() >= switch_time_ || (limit != 0 && files_.current_size() >= limit);
  }

  void report_overwriting(std::uint64_t whole_since) const {
    const auto is_overwritten = [](const auto& event) {
      return event.attributes.write_backward != 0;
    };
    const auto& events = sampler_.events();
    const auto event = std::ranges::find_if(events, is_overwritten);
    if (event == events.end() || !request_.on_overwritten ||
        (event->attributes.sample_type & PERF_SAMPLE_TIME) == 0)
      return;
    const std::chrono::nanoseconds all = Clock::now() - file_start_;
    const std::chrono::nanoseconds held(kernel::event_time(event->attributes) - whole_since);
    request_.on_overwritten(std::min(held, all), all);
  }

  void flush() {
    report_overwriting(sampler_.snapshot_into(round_.tracked.records));
    drain();
    // A thread that is still blocked is charged up to now.
    if (queue_)
      queue_->settle(
          request_.sampling.off_cpu ? kernel::event_time(sampler_.events().front().attributes) : 0);
  }

  std::string close_file(Losses in_all) {
    log_jits(true);
    if (flight_) in_all = flight_->finish(in_all);
    if (request_.keeps_names) keep_unidentified_code();
    return files_.close(in_all);
  }

  // A file is read again for its names, but a pipe cannot be.
  void keep_unidentified_code() {
    const auto sampled = files_.sink().sampled_unidentified_code();
    if (sampled.empty()) return;
    has_unidentified_code_ = true;
    if (!files_.is_stream()) return;
    PlaceCollector places(host_, {.here = machine_, .paths = {.held = names_.held_files().get()}});
    for (const auto& [recorded, offsets] : sampled) places.add(recorded, offsets);
    files_.sink().carry(perfdata::Feature::embedded_symbols, places.finish());
  }

  void switch_files() {
    describe_final_state();
    flush();
    request_.on_switch(close_file({}));
    files_.open_next();
    if (auto* jits = names_.jit_logger()) jits->restart();
    describe_existing_state(false);
  }

  const kernel::Machine& machine_;
  const RecordRequest& request_;
  Host host_;
  GuestKernels guests_;
  Warn warn_;
  std::optional<cache::BuildIdCache> cache_;
  ControlChannel control_;
  Supervisor supervisor_;
  Target target_;
  std::unique_ptr<EventTrigger> trigger_;  // Before the sampler takes the memory that we may lock.
  Sampler sampler_;
  NameKeeper names_;
  std::unique_ptr<Rewriter> rewriter_;
  RecordingFiles files_;
  std::optional<FlightRecorder> flight_;
  RoundWriter writer_;
  std::optional<Tracer> tracer_;
  std::optional<RoundQueue> queue_;
  Round round_;
  std::size_t settled_ = 0;  // How much of it the names have seen.
  bool has_unidentified_code_ = false;
  Clock::time_point file_start_;
  Clock::time_point last_drain_;
  Clock::time_point last_records_;
  std::uint64_t wakeups_ = 0;
  std::uint64_t empty_rounds_ = 0;
  int hasty_rounds_ = 0;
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
