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
  // Since the task last left a CPU. A time is 0 if it is unknown.
  struct Absence {
    std::uint64_t start = 0;
    std::uint64_t state = 0;
    std::uint64_t wakeup = 0;

    Stay until(std::uint64_t arrival, std::uint64_t departure) const {
      if (arrival == 0 || departure < arrival) return {};
      Stay stay{.run = departure - arrival};
      if (wakeup != 0 && wakeup <= arrival) stay.delay = arrival - wakeup;
      if (start == 0 || start > arrival) return stay;
      const char letter = letter_of(state);
      (letter == 'R'   ? stay.preempted
       : letter == 'D' ? stay.blocked
                       : stay.asleep) = arrival - start;
      return stay;
    }
  };

  struct Cpu {
    std::uint64_t last_switch = 0;
    Absence idle;
    const Task* before_idle = nullptr;
  };

  void add(const SchedEvent& event) {
    if (event.kind == Kind::context_switch) return add_switch(event);
    const bool is_shown = !settings_.only_summary && !settings_.only_idle &&
                          settings_.span.contains(event.time) && settings_.cpus.admits(event.cpu) &&
                          (settings_.admits(event.current) || settings_.admits(event.subject));
    if (event.kind == wakeup_ || event.kind == Kind::first_wakeup) {
      auto& absence = slot(absences_, event.subject.index);
      if (absence.wakeup == 0) absence.wakeup = event.time;
      if (is_shown && settings_.wakeups) lines_.add_wakeup(event);
    } else if (event.kind == Kind::migration && settings_.span.contains(event.time)) {
      ++slot(history_.by_task, event.subject.index).migrations;
      if (is_shown && settings_.migrations) lines_.add_migration(event);
    }
  }

  void add_switch(const SchedEvent& event) {
    const auto& task = event.current;
    const auto& span = settings_.span;
    auto& cpu = slot(cpus_, static_cast<std::size_t>(event.cpu));
    auto& absence = task.is_idle() ? cpu.idle : slot(absences_, task.index);
    // A stay is cut to the span.
    const std::uint64_t arrival = cpu.last_switch == 0 ? 0 : std::max(cpu.last_switch, span.start);
    const std::uint64_t departure = std::min(event.time, span.end);
    if (event.time >= span.start && arrival <= span.end) {
      if (first_time_ == 0) first_time_ = departure;
      history_.duration = departure - std::min(first_time_, departure);
      if (settings_.cpus.admits(event.cpu) && settings_.admits(task))
        add_stay(event, departure, absence.until(arrival, departure), cpu.before_idle);
    }
    absence = {event.time, event.state};
    cpu.last_switch = event.time;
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
  std::vector<Absence> absences_;  // By task.
  std::vector<Cpu> cpus_;
  History history_;
  std::uint64_t first_time_ = 0;
};

}  // namespace

void Stays::add(const Stay& stay) {
  total = {total.asleep + stay.asleep, total.blocked + stay.blocked,
           total.preempted + stay.preempted, total.delay + stay.delay, total.run + stay.run};
  shortest = std::min(shortest, stay.run);
  longest = std::max(longest, stay.run);
  // Welford's method.
  const auto run = static_cast<double>(stay.run);
  const double deviation = run - mean;
  mean += deviation / static_cast<double>(++count);
  squared_deviations += deviation * (run - mean);
}

void print_timehist(Events& events, const TimehistSettings& settings) {
  Timehist(events, settings).print();
}

}  // namespace perfhost::sched
