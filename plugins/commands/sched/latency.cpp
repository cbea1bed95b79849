#include "latency.hpp"

#include <algorithm>
#include <map>
#include <perfhost/suggest.hpp>
#include <utility>

#include "run_queue.hpp"

namespace perfhost::sched {
namespace {

using Measure = std::uint64_t (*)(const LatencyRow&);

std::vector<Measure> parse_order(std::string_view list) {
  const std::map<std::string, Measure> known = {
      {"avg", [](const LatencyRow& row) { return row.delays.average(); }},
      {"max", [](const LatencyRow& row) { return row.delays.longest; }},
      {"pid", [](const LatencyRow& row) { return static_cast<std::uint64_t>(row.tid); }},
      {"runtime", [](const LatencyRow& row) { return row.delays.runtime; }},
      {"switch", [](const LatencyRow& row) { return row.delays.switches; }}};
  std::vector<Measure> order;
  for (const auto& name : split_list(list)) {
    if (!known.contains(name)) {
      throw UsageError(
          unknown_name_message("sort key", name, {"avg", "max", "pid", "runtime", "switch"}));
    }
    order.push_back(known.at(name));
  }
  return order;
}

class Tracker {
 public:
  Tracker(const LatencySettings& settings, Kind wakeup) : settings_(settings), wakeup_(wakeup) {}

  void add(const SchedEvent& event) {
    const auto waiting_since = queue_.add(event);
    if (event.kind == wakeup_ || event.kind == Kind::first_wakeup) ++result_.wakeups;
    if (event.kind == Kind::context_switch) {
      check_switch(event);
      slot(last_states_, event.current.index) = letter_of(event.state);
    }
    if (!settings_.cpus.admits(event.cpu)) return;
    auto& delays = slot(delays_, event.subject.index);
    delays.runtime += event.runtime;
    if (event.kind == Kind::context_switch) ++delays.switches;
    const bool was_preempted = slot(last_states_, event.subject.index) == 'R';
    if (!waiting_since || (was_preempted && !settings_.counts_preemptions)) return;
    const std::uint64_t delay = event.time - *waiting_since;
    delays.add({.count = 1, .total = delay, .longest = delay, .longest_start = *waiting_since});
  }

  Latencies conclude(const std::deque<Task>& tasks) {
    std::map<std::string_view, std::size_t> rows_by_name;
    auto& rows = result_.rows;
    for (const auto& task : tasks) {
      const auto& delays = slot(delays_, task.index);
      if (task.is_idle() || (delays.switches == 0 && delays.runtime == 0)) continue;
      const std::size_t row = settings_.by_task
                                  ? rows.size()
                                  : rows_by_name.try_emplace(task.name, rows.size()).first->second;
      if (row == rows.size()) rows.push_back({task.name, task.tid, 0});
      ++rows[row].tasks;
      rows[row].delays.add(delays);
    }
    return std::move(result_);
  }

 private:
  void check_switch(const SchedEvent& event) {
    const auto* expected =
        std::exchange(slot(on_cpu_, static_cast<std::size_t>(event.cpu)), &event.subject);
    if (expected != nullptr && expected->tid != event.current.tid) ++result_.broken_switches;
  }

  const LatencySettings& settings_;
  Kind wakeup_;
  RunQueue queue_;
  std::vector<Delays> delays_;     // By task.
  std::vector<char> last_states_;  // Likewise, as each left its CPU.
  std::vector<const Task*> on_cpu_;
  Latencies result_;
};

}  // namespace

void Delays::add(const Delays& other) {
  runtime += other.runtime;
  switches += other.switches;
  count += other.count;
  total += other.total;
  if (other.longest <= longest) return;
  longest = other.longest;
  longest_start = other.longest_start;
}

Latencies measure_latencies(Events& events, const LatencySettings& settings) {
  const auto order = parse_order(settings.order);
  Tracker tracker(settings, events.has(Kind::wakeup) ? Kind::wakeup : Kind::waking);
  auto latencies =
      tracker.conclude(events.read([&](const SchedEvent& event) { tracker.add(event); }));
  std::ranges::stable_sort(latencies.rows, [&](const LatencyRow& a, const LatencyRow& b) {
    const auto differs = std::ranges::find_if(order, [&](Measure of) { return of(a) != of(b); });
    return differs != order.end() && (*differs)(a) > (*differs)(b);
  });
  return latencies;
}

}  // namespace perfhost::sched
