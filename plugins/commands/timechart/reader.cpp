#include "reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "tracepoints.hpp"

namespace perfhost::timechart {
namespace {

constexpr std::uint32_t end_of_idle = UINT32_MAX;
constexpr std::uint64_t in_interrupt = 0x18;  // Of common_flags: a hard one or a soft one.

// From a switch's prev_state. Nothing for a task that has ended.
std::optional<Activity> activity_after(std::uint64_t state) {
  constexpr std::uint64_t uninterruptible = 0x02;
  constexpr std::uint64_t dead_or_zombie = 0x30;
  if (static_cast<std::uint8_t>(state) == 0) return Activity::runnable;
  if ((state & dead_or_zombie) != 0) return std::nullopt;
  return (state & uninterruptible) != 0 ? Activity::blocked : Activity::sleeping;
}

void close_span(std::optional<Span>& open, std::uint64_t time, std::vector<Span>& spans) {
  if (!open) return;
  open->end = std::max(time, open->start);
  spans.push_back(*open);
  open.reset();
}

class ChartReader {
 public:
  explicit ChartReader(const Profile& profile) : profile_(profile) {
    for (std::uint32_t id = 0; id < profile.event_count(); ++id)
      layouts_.push_back(layout_of(profile, profile.event(id)));
    // Switches say exactly what a clock's samples only suggest. Two clocks would say it twice.
    bool has_states = std::ranges::count(layouts_, Role::context_switch, &Layout::role) != 0;
    for (auto& layout : layouts_) {
      if (layout.role == Role::clock && std::exchange(has_states, true)) layout = {};
    }
  }

  void add(const Sample& sample) {
    if (sample.event >= layouts_.size() || layouts_[sample.event].role == Role::none) return;
    chart_.start = std::min(chart_.start, sample.time);
    chart_.end = std::max(chart_.end, sample.time);
    switch (layouts_[sample.event].role) {
      case Role::context_switch:
        return add_switch(sample);
      case Role::wakeup:
        return add_wakeup(sample);
      case Role::idle:
      case Role::frequency:
        return add_power(sample);
      case Role::clock:
        return add_clock_sample(sample);
      default:
        return add_call(sample);
    }
  }

  Chart finish() {
    for (auto& [tid, live] : live_) {
      close_span(live.state, chart_.end, live.task->states);
      close_span(live.call, chart_.end, live.task->calls);
    }
    for (auto& [number, open] : open_cpus_) {
      close_span(open.idle, chart_.end, chart_.cpus[number].idles);
      close_span(open.frequency, chart_.end, chart_.cpus[number].frequencies);
    }
    return std::move(chart_);
  }

 private:
  struct LiveTask {
    Task* task = nullptr;
    std::optional<Span> state;
    std::optional<Span> call;
  };
  struct OpenCpu {
    std::optional<std::int32_t> tid;  // The task that it runs, from its first switch on.
    std::optional<Span> idle;
    std::optional<Span> frequency;
  };

  FieldValue field(const Sample& sample, std::size_t index) const {
    return profile_.field_value(sample, layouts_[sample.event].fields[index]);
  }
  std::int32_t id_in(const Sample& sample, std::size_t index) const {
    return static_cast<std::int32_t>(field(sample, index).integer);
  }

  LiveTask& task_named(std::int32_t tid, std::string_view name) {
    auto& live = live_[tid];
    if (live.task == nullptr) live.task = &chart_.tasks.emplace_back(Task{tid, tid});
    if (live.task->name != name) live.task->names.insert(live.task->name = name);
    return live;
  }

  LiveTask& task_of(const Sample& sample) {
    const auto thread = profile_.thread(sample.thread);
    auto& live = task_named(thread.tid, thread.name);
    live.task->pid = thread.pid;
    return live;
  }

  // Its switch out was lost, so it is not known how long it ran.
  void forget_run(std::int32_t tid, std::int32_t cpu) {
    const auto found = live_.find(tid);
    if (found == live_.end()) return;
    auto& state = found->second.state;
    if (state && state->activity == Activity::running && state->cpu == cpu) state.reset();
  }

  void add_switch(const Sample& sample) {
    const auto expected = std::exchange(open_cpus_[sample.cpu].tid, id_in(sample, 2));
    const bool is_first = !expected;
    if (expected && *expected != id_in(sample, 0)) forget_run(*expected, sample.cpu);
    if (const std::int32_t tid = id_in(sample, 0); tid != 0) {
      auto& [task, state, call] = task_named(tid, field(sample, 1).bytes);
      if (const auto thread = profile_.thread(sample.thread); thread.tid == tid)
        task->pid = thread.pid;
      if (is_first && !state) state = Span{Activity::running, chart_.start, 0, sample.cpu};
      // Otherwise the switch to it is missing, and how it spent the time is not known.
      if (state && state->activity != Activity::running) state.reset();
      close_span(state, sample.time, task->states);
      if (const auto next = activity_after(field(sample, 4).integer)) {
        state = Span{*next, sample.time, 0, sample.cpu, 0, sample.stack};
      } else {
        live_.erase(tid);
      }
    }
    if (const std::int32_t tid = id_in(sample, 2); tid != 0) {
      auto& [task, state, call] = task_named(tid, field(sample, 3).bytes);
      if (state && state->activity == Activity::running) state.reset();
      close_span(state, sample.time, task->states);
      state = Span{Activity::running, sample.time, 0, sample.cpu};
    }
  }

  void add_wakeup(const Sample& sample) {
    auto& [task, state, call] = task_named(id_in(sample, 0), field(sample, 1).bytes);
    if (state && state->activity <= Activity::runnable) return;
    close_span(state, sample.time, task->states);
    state = Span{Activity::runnable, sample.time, 0};
    const auto waker = live_.find(id_in(sample, 2));
    const bool is_task = waker != live_.end() && (field(sample, 3).integer & in_interrupt) == 0;
    chart_.wakeups.push_back({sample.time, is_task ? waker->second.task : nullptr, task});
  }

  void add_power(const Sample& sample) {
    const std::int32_t number = id_in(sample, 0);
    const auto state = static_cast<std::uint32_t>(field(sample, 1).integer);
    auto& open = open_cpus_[number];
    if (layouts_[sample.event].role == Role::frequency) {
      close_span(open.frequency, sample.time, chart_.cpus[number].frequencies);
      open.frequency = Span{Activity::frequency, sample.time, 0, number, state};
    } else {
      close_span(open.idle, sample.time, chart_.cpus[number].idles);
      if (state != end_of_idle) open.idle = Span{Activity::idle, sample.time, 0, number, state};
    }
  }

  void add_call(const Sample& sample) {
    auto& [task, state, call] = task_of(sample);
    const auto& layout = layouts_[sample.event];
    if (layout.role == Role::call_start) {
      call = Span{layout.call, sample.time, 0, sample.cpu, 0, sample.stack};
    } else if (call && call->activity == layout.call) {
      const std::uint64_t result = field(sample, 0).integer;
      if (static_cast<std::int64_t>(result) < 0) {
        call->activity = Activity::failed;
        call->amount = 0 - result;
      } else if (layout.call < Activity::sync) {
        call->amount = result;
      }
      close_span(call, sample.time, task->calls);
    }
  }

  // It stands for the period before it, as in the page's timeline.
  void add_clock_sample(const Sample& sample) {
    constexpr std::array activities = {Activity::running, Activity::runnable, Activity::blocked};
    if (profile_.thread(sample.thread).tid == 0) return;
    auto& spans = task_of(sample).task->states;
    const Activity activity = activities.at(sample.wait.state);
    const bool is_running = activity == Activity::running;
    std::uint64_t start = sample.time - std::min(sample.time, sample.period);
    if (is_running && sample.cpu >= 0) open_cpus_[sample.cpu];
    if (is_running && !spans.empty()) {
      auto& last = spans.back();
      // A timer is a little late at times.
      if (last.activity == activity && last.cpu == sample.cpu &&
          start <= last.end + sample.period / 2) {
        last.end = std::max(last.end, sample.time);
        return;
      }
      start = std::min(std::max(start, last.end), sample.time);
    }
    chart_.start = std::min(chart_.start, start);
    spans.push_back({activity, start, sample.time, sample.cpu, 0,
                     is_running ? std::uint32_t{PERFHOST_NO_STACK} : sample.stack});
  }

  Profile profile_;
  std::vector<Layout> layouts_;  // By event.
  Chart chart_;
  std::unordered_map<std::int32_t, LiveTask> live_;
  std::map<std::int32_t, OpenCpu> open_cpus_;
};

}  // namespace

Chart read_chart(Recording& recording) {
  const auto profile = recording.profile();
  if (!profile.fact("imported").empty())
    throw Error(fmt::format("{} does not say when each thread ran", profile.fact("path")));
  ChartReader reader(profile);
  while (const auto samples = recording.read()) {
    for (const auto sample : *samples) reader.add(sample);
  }
  auto chart = reader.finish();
  if (chart.start > chart.end) {
    throw Error(fmt::format(
        "{} has no switches, and no samples of a clock: make it with 'perfhost timechart record'",
        profile.fact("path")));
  }
  return chart;
}

}  // namespace perfhost::timechart
