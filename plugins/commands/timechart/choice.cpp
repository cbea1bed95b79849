#include "choice.hpp"

#include <algorithm>
#include <cerrno>
#include <perfhost/suggest.hpp>

#include "support/printable.hpp"
#include "support/units.hpp"

namespace perfhost::timechart {
namespace {

// A task that was busy for this long always has a lane.
constexpr std::uint64_t notable_time = 10'000'000;

void tidy_calls(std::vector<Span>& calls, const Choice& choice) {
  std::vector<Span> kept;
  for (const auto& call : calls) {
    const bool has_failed = call.activity == Activity::failed;
    if (choice.skips_eagain && has_failed && call.amount == EAGAIN) continue;
    const bool continues = !kept.empty() && kept.back().activity == call.activity &&
                           call.start - kept.back().end <= choice.merge_distance &&
                           (!has_failed || kept.back().amount == call.amount);
    if (!continues) {
      kept.push_back(call);
      continue;
    }
    kept.back().end = call.end;
    if (!has_failed) kept.back().amount += call.amount;
  }
  calls = std::move(kept);
}

std::uint64_t busy_time(const Task& task) {
  std::uint64_t time = time_in(task, Activity::running);
  for (const auto& call : task.calls) time += call.activity != Activity::poll ? call.length() : 0;
  return time;
}

std::vector<const Task*> busiest_tasks(const Chart& chart, std::size_t least) {
  std::vector<std::pair<std::uint64_t, const Task*>> ranked;
  for (const auto& task : chart.tasks) {
    if (!task.states.empty() || !task.calls.empty()) ranked.emplace_back(busy_time(task), &task);
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.first; });
  std::vector<const Task*> tasks;
  for (const auto& [time, task] : ranked) {
    if (tasks.size() < least || (least != 0 && time >= notable_time)) tasks.push_back(task);
  }
  return tasks;
}

std::vector<const Task*> named_tasks(const Chart& chart, std::span<const std::string> wanted) {
  std::set<std::string> names;
  for (const auto& task : chart.tasks) names.insert(printable(task.name));
  const auto is_called = [](const Task& task, const std::string& word) {
    return task.names.contains(word) || std::to_string(task.pid) == word ||
           std::to_string(task.tid) == word;
  };
  for (const auto& word : wanted) {
    if (std::ranges::none_of(chart.tasks, [&](const Task& task) { return is_called(task, word); }))
      throw Error(unknown_name_message("process", word, {names.begin(), names.end()}));
  }
  std::vector<const Task*> tasks;
  for (const auto& task : chart.tasks) {
    if (std::ranges::any_of(wanted, [&](const auto& word) { return is_called(task, word); }))
      tasks.push_back(&task);
  }
  return tasks;
}

}  // namespace

void Choice::declare(Options& options) {
  options.flag("power-only,P", only_power, "Show the CPUs alone");
  options.flag("tasks-only,T", only_tasks, "Show the tasks alone");
  options.value("proc-num,n", least_tasks, "N",
                "Show the N busiest tasks (default: 15), and any that ran for 10 ms");
  options.value("process,p", processes, "PID|NAME", "Show this process. It may be repeated");
  options.flag("topology,t", by_topology, "Put the CPUs of a core and of a socket together");
  options.flag("io-skip-eagain", skips_eagain, "Leave out the calls that failed with EAGAIN");
  options.on_value("io-merge-dist", "TIME",
                   "Join calls of a kind that are this near (default: 1us)",
                   [this](std::string_view text) { merge_distance = parse_time(text); });
}

void Choice::check() const {
  if (only_power && only_tasks) throw UsageError("-P and -T cannot be combined");
  if (only_power && !processes.empty()) throw UsageError("-P shows no process, so -p has no use");
}

Lanes choose_lanes(Chart& chart, const Profile& profile, const Choice& choice) {
  for (auto& task : chart.tasks) tidy_calls(task.calls, choice);
  Lanes lanes;
  if (!choice.only_tasks) {
    for (const auto& [number, cpu] : chart.cpus) lanes.cpus.push_back(number);
  }
  if (choice.by_topology) {
    std::ranges::stable_sort(lanes.cpus, {}, [&](std::int32_t number) {
      const auto cpu = profile.cpu(number);
      return std::pair(cpu.socket, cpu.core);
    });
  }
  if (choice.only_power) return lanes;
  lanes.tasks = choice.processes.empty() ? busiest_tasks(chart, choice.least_tasks)
                                         : named_tasks(chart, choice.processes);
  std::ranges::stable_sort(lanes.tasks, {},
                           [](const Task* task) { return std::pair(task->pid, task->tid); });
  lanes.hidden_tasks = chart.tasks.size() - lanes.tasks.size();
  return lanes;
}

std::uint64_t parse_time(std::string_view text) {
  return text == "0" ? 0 : parse_duration(text, 1);
}

std::uint64_t time_in(const Task& task, Activity activity) {
  std::uint64_t time = 0;
  for (const auto& span : task.states) time += span.activity == activity ? span.length() : 0;
  return time;
}

}  // namespace perfhost::timechart
