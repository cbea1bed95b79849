// A command that measures:  perfhost --plugin ./waits.so waits -- make
// For its -i:  perfhost record -e context-switches -c 1 -g --switch-events -- make
#include <map>
#include <perfhost/capture.hpp>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

namespace {

// Pairs each thread's last sample with the time for which it then was off its CPU.
class WaitTracker {
 public:
  explicit WaitTracker(const perfhost::Profile& profile) : profile_(profile) {}

  void add(const perfhost::Samples& samples) {
    std::uint32_t row = 0;
    const auto add_samples_before = [&](std::uint32_t end) {
      for (; row < end; ++row) state_of(samples[row].thread).sample = samples[row];
    };
    for (const auto& change : samples.changes()) {
      add_samples_before(change.next_row);
      add(change);
    }
    add_samples_before(samples.size());
  }

  const perfhost::MeasuredSamples& result() const { return waits_; }

 private:
  struct State {
    std::optional<perfhost::Sample> sample;
    std::optional<perfhost::Change> switch_out;
  };

  // By tid, because a thread gets a new id with each name.
  State& state_of(std::uint32_t thread) { return states_[profile_.thread(thread).tid]; }

  void add(const perfhost::Change& change) {
    auto& state = state_of(change.thread);
    if (change.kind == PERFHOST_CHANGE_SWITCH_OUT || change.kind == PERFHOST_CHANGE_PREEMPTION) {
      state.switch_out = change;
    } else if (change.kind == PERFHOST_CHANGE_SWITCH_IN) {
      if (state.sample && state.switch_out) {
        const std::uint64_t time = change.time - state.switch_out->time;
        const bool was_preempted = state.switch_out->kind == PERFHOST_CHANGE_PREEMPTION;
        waits_.add(*state.sample, {time, was_preempted ? time : 0});
      }
      state = {};
    }
  }

  perfhost::Profile profile_;
  std::map<std::int32_t, State> states_;
  perfhost::MeasuredSamples waits_{{{"waited", "Waited (ns)"}, {"preempted", "Preempted (ns)"}}};
};

struct Waits {
  static constexpr auto arguments = "[COMMAND...]";
  static constexpr auto takes_options_of = "sort-key/1,format/1,stack-filter/1";

  std::string input;
  perfhost::Target target;
  perfhost::Grouping grouping{.keys = "comm"};
  perfhost::PrintSettings print;

  void declare(perfhost::Options& options) {
    options.value("input,i", input, "FILE", "Read this recording, and measure nothing");
    target.declare(options);
    options.value("sort,s", grouping.keys, "KEY[,...]", "What makes a row (default: comm)");
    options.value("call-graph,g", grouping.chains, "HOW", "Show call chains, as for `report -g`");
    options.value("format", print.format, "FORMAT", "The output format (default: text)");
  }

  int run(const perfhost::Invocation& invocation) {
    const perfhost::Reading reading{.wants_changes = true};
    if (!input.empty()) {
      perfhost::Recording recording(invocation.host, input, reading);
      report(invocation.host, recording);
      return 0;
    }
    target.command = invocation.arguments;
    const perfhost::Sampling sampling{.target = target,
                                      .events = "context-switches",
                                      .call_graph = "fp",
                                      .period = 1,
                                      .records_switches = true};
    perfhost::LiveRecording recording(invocation.host, sampling, reading);
    report(invocation.host, recording);
    return recording.exit_status();
  }

  void report(const perfhost::Host& host, perfhost::Recording& recording) const {
    perfhost::Printer printer(host, print);
    WaitTracker tracker(recording.profile());
    while (const auto samples = recording.read()) tracker.add(*samples);
    recording.group(grouping, tracker.result(), [&](const auto& table) { printer.print(table); });
    printer.finish();
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Waits>("waits", "Show where threads wait off their CPUs"))
