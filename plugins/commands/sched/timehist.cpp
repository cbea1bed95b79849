#include "run_queue.hpp"
#include "timehist_text.hpp"

namespace perfhost::sched {
namespace {

class Timehist {
 public:
  Timehist(Events& events, const TimehistSettings& settings)
      : events_(events),
        settings_(settings),
        wakeup_(events.has(Kind::waking) ? Kind::waking : Kind::wakeup),
        lines_(events, settings, text_) {}

  void print() {
    if (!settings_.only_summary) lines_.add_heading();
    const auto& tasks = events_.read([this](const SchedEvent& event) { add(event); });
    history_.cpu_count = events_.cpu_count();
    history_.by_task.resize(tasks.size());
    history_.idle_by_cpu.resize(static_cast<std::size_t>(history_.cpu_count));
    if (settings_.only_summary || settings_.with_summary)
      add_summary(text_, history_, tasks, settings_);
    text_.flush();
  }

 private:
  // When and how a task last left a CPU. The time is 0 if it is unknown.
  struct Departure {
    std::uint64_t time = 0;
    std::uint64_t state = 0;
  };

  struct Cpu {
    const Task* task = nullptr;  // The last to come in.
    std::uint64_t arrival = 0;
    Stay waits;  // Those of that task.
    Departure idle;
    const Task* before_idle = nullptr;
  };

  Departure& departure_of(const Task& task, Cpu& cpu) {
    return task.is_idle() ? cpu.idle : slot(departures_, task.index);
  }

  static Stay waits_before(std::uint64_t arrival, Departure left,
                           std::optional<std::uint64_t> waiting_since) {
    Stay stay{.delay = arrival - waiting_since.value_or(arrival), .is_timed = true};
    if (left.time == 0 || left.time > arrival) return stay;
    const char letter = letter_of(left.state);
    (letter == 'R'   ? stay.preempted
     : letter == 'D' ? stay.blocked
                     : stay.asleep) = arrival - left.time;
    return stay;
  }

  void add(const SchedEvent& event) {
    const auto waiting_since = queue_.add(event);
    if (event.kind == Kind::context_switch) return add_switch(event, waiting_since);
    const bool is_shown = !settings_.only_summary && !settings_.only_idle &&
                          settings_.span.contains(event.time) && settings_.cpus.admits(event.cpu) &&
                          (settings_.admits(event.current) || settings_.admits(event.subject));
    if (event.kind == wakeup_ || event.kind == Kind::first_wakeup) {
      if (is_shown && settings_.wakeups) lines_.add_wakeup(event);
    } else if (event.kind == Kind::migration && settings_.span.contains(event.time)) {
      ++slot(history_.by_task, event.subject.index).migrations;
      if (is_shown && settings_.migrations) lines_.add_migration(event);
    }
  }

  void add_switch(const SchedEvent& event, std::optional<std::uint64_t> waiting_since) {
    const auto& task = event.current;
    const auto& span = settings_.span;
    auto& cpu = slot(cpus_, static_cast<std::size_t>(event.cpu));
    // The run is cut to the span.
    const std::uint64_t start = std::max(cpu.arrival, span.first);
    const std::uint64_t end = std::min(event.time, span.last);
    if (event.time >= span.first && start <= span.last) {
      if (first_time_ == 0) first_time_ = end;
      history_.duration = end - std::min(first_time_, end);
      // After a lost switch, the time since the last one was partly another task's.
      auto stay =
          cpu.task != nullptr && cpu.task->tid == task.tid && start <= end ? cpu.waits : Stay();
      if (stay.is_timed) stay.run = end - start;
      if (settings_.cpus.admits(event.cpu) && settings_.admits(task))
        add_stay(event, end, stay, cpu.before_idle);
    }
    departure_of(task, cpu) = {event.time, event.state};
    cpu.task = &event.subject;
    cpu.arrival = event.time;
    cpu.waits = waits_before(event.time, departure_of(event.subject, cpu), waiting_since);
    cpu.before_idle = task.is_idle() ? nullptr : &task;
  }

  void add_stay(const SchedEvent& event, std::uint64_t time, Stay stay, const Task* before_idle) {
    auto& idle = slot(history_.idle_by_cpu, static_cast<std::size_t>(event.cpu));
    if (!idle) idle.emplace();
    if (event.current.is_idle()) {
      idle->add(stay);
      // Idle time is charged to the task that had nothing more to do.
      if (settings_.only_idle && before_idle == nullptr) return;
      if (settings_.only_idle) slot(history_.by_task, before_idle->index).add(stay);
    } else if (!settings_.only_idle) {
      slot(history_.by_task, event.current.index).add(stay);
    } else if (event.subject.is_idle()) {
      stay = {};
    } else {
      return;
    }
    if (!settings_.only_summary) lines_.add_switch(event, time, stay);
  }

  Events& events_;
  const TimehistSettings& settings_;
  Kind wakeup_;
  Text text_;
  TimehistLines lines_;
  RunQueue queue_;
  std::vector<Departure> departures_;  // By task.
  std::vector<Cpu> cpus_;
  History history_;
  std::uint64_t first_time_ = 0;
};

}  // namespace

void Stays::add(const Stay& stay) {
  total = {total.asleep + stay.asleep, total.blocked + stay.blocked,
           total.preempted + stay.preempted, total.delay + stay.delay, total.run + stay.run};
  ++count;
  if (!stay.is_timed) return;
  shortest = std::min(shortest, stay.run);
  longest = std::max(longest, stay.run);
  // Welford's method.
  const auto run = static_cast<double>(stay.run);
  const double deviation = run - mean;
  mean += deviation / static_cast<double>(++timed);
  squared_deviations += deviation * (run - mean);
}

void print_timehist(Events& events, const TimehistSettings& settings) {
  if ((settings.shows_priority || !settings.priorities.empty()) && !events.has_priorities())
    throw Error("the recording describes no field 'prev_prio' of sched:sched_switch");
  Timehist(events, settings).print();
}

}  // namespace perfhost::sched
