#include <algorithm>
#include <cmath>

#include "timehist_text.hpp"

namespace perfhost::sched {
namespace {

// The standard error of the mean, as a share of it. perf heads it "stddev".
double relative_error(const Stays& stays) {
  if (stays.timed < 2 || stays.mean == 0) return 0;
  const auto count = static_cast<double>(stays.timed);
  return 100 * std::sqrt(stays.squared_deviations / (count - 1) / count) / stays.mean;
}

bool shows_waits(const TimehistSettings& settings) {
  return settings.states && !settings.only_idle;
}

void add_heading(Text& text, const TimehistSettings& settings) {
  const auto add = [&](std::string_view title, std::string_view columns, std::string_view unit) {
    text.add("\n{} summary\n{:>{}}  parent  {}\n", title, "comm", task_width, columns);
    text.add("{:{}}            (count)       (msec)     (msec)      (msec)      (msec)       {}\n",
             "", task_width, unit);
    text.add("{:-<117}\n", "");
  };
  if (settings.only_idle) {
    add("Idle-time",
        "sched-out    idle-time   min-idle    avg-idle    max-idle  stddev  migrations", "%");
  } else if (shows_waits(settings)) {
    add("Wait-time", " sched-in     run-time      sleep      iowait     preempt       delay",
        "(msec)");
  } else {
    add("Runtime", " sched-in     run-time    min-run     avg-run     max-run  stddev  migrations",
        "%");
  }
}

void add_task(Text& text, const Task& task, const Stays& stays, bool with_waits) {
  text.add("{:>{}}   {:5}  {:9} ", describe(task), task_width, task.parent_tid, stays.count);
  const auto& total = stays.total;
  text.add_milliseconds(total.run, 12);
  text.add_milliseconds(with_waits ? total.asleep : std::min(stays.shortest, stays.longest), 10);
  text.add_milliseconds(with_waits ? total.blocked : static_cast<std::uint64_t>(stays.mean), 11);
  text.add_milliseconds(with_waits ? total.preempted : stays.longest, 11);
  if (with_waits) {
    text.add_milliseconds(total.delay, 11);
  } else {
    text.add("  {:5.2f}   {:5}", relative_error(stays), stays.migrations);
  }
  text.end_line();
}

// Returns how often the CPUs left idle.
std::uint64_t add_idle_times(Text& text, const History& history, const NumberSet& cpus) {
  text.add("\nIdle stats:\n");
  std::uint64_t count = 0;
  for (std::int32_t cpu = 0; cpu < history.cpu_count; ++cpu) {
    if (!cpus.admits(cpu)) continue;
    const auto& idle = history.idle_by_cpu[static_cast<std::size_t>(cpu)];
    if (!idle) {
      text.add("    CPU {:2} never switched\n", cpu);
      continue;
    }
    count += idle->count;
    text.add("    CPU {:2} idle for ", cpu);
    text.add_milliseconds(idle->total.run, 10);
    const auto whole = static_cast<double>(std::max<std::uint64_t>(history.duration, 1));
    text.add(" msec  ({:6.2f}%)\n", 100 * static_cast<double>(idle->total.run) / whole);
  }
  return count;
}

}  // namespace

void add_summary(Text& text, const History& history, const std::deque<Task>& tasks,
                 const TimehistSettings& settings) {
  std::vector<const Task*> shown;
  std::uint64_t switches = 0;
  std::uint64_t run = 0;
  for (const auto& task : tasks) {
    const auto& stays = history.by_task[task.index];
    if (stays.count != 0) shown.push_back(&task);
    switches += stays.count;
    run += stays.total.run;
  }
  std::ranges::stable_sort(shown, {}, &Task::tid);

  add_heading(text, settings);
  for (const bool ended : {false, true}) {
    if (ended) text.add("\nTerminated tasks:\n");
    for (const auto* task : shown) {
      if (task->has_ended == ended)
        add_task(text, *task, history.by_task[task->index], shows_waits(settings));
    }
    if (std::ranges::count(shown, ended, &Task::has_ended) == 0)
      text.add("<no {} tasks>\n", ended ? "terminated" : "still running");
  }
  // The rest is about the whole machine.
  if (!settings.pids.empty() || !settings.tids.empty() || !settings.priorities.empty()) return;
  switches += add_idle_times(text, history, settings.cpus);
  text.add("\n    Total number of unique tasks: {}\nTotal number of context switches: {}\n",
           shown.size(), switches);
  text.add("           Total run time (msec): ");
  text.add_milliseconds(run, 6);
  text.add("\n    Total scheduling time (msec): ");
  text.add_milliseconds(history.duration, 6);
  text.add(" (x {})\n", history.cpu_count);
}

}  // namespace perfhost::sched
