#include "latency.hpp"

#include <algorithm>
#include <map>
#include <perfhost/suggest.hpp>
#include <utility>

namespace perfhost::sched {
namespace {

using Measure = std::uint64_t (*)(const LatencyRow&);

std::vector<Measure> parse_order(std::string_view list) {
  const std::map<std::string, Measure> known = {
      {"avg", [](const LatencyRow& row) { return row.delays.average(); }},
      {"max", [](const LatencyRow& row) { return row.delays.longest; }},
      {"pid", [](const LatencyRow& row) { return static_cast<std::uint64_t>(row.tid); }},
      {"runtime", [](const LatencyRow& row) { return row.delays.runtime; }},
      {"switch", [](const LatencyRow& row) { return row.delays.count; }}};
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
    if (event.kind == Kind::context_switch) {
      add_switch(event);
    } else if (event.kind == Kind::runtime) {
      auto& task = subject_of(event);
      if (settings_.cpus.admits(event.cpu)) task.delays.runtime += event.runtime;
    } else if (event.kind == wakeup_ || event.kind == Kind::first_wakeup) {
      add_wakeup(event);
    }
  }

  Latencies conclude(const std::deque<Task>& tasks) {
    std::map<std::string_view, std::size_t> rows_by_name;
    auto& rows = result_.rows;
    for (const auto& task : tasks) {
      const auto& tracked = slot(tracked_, task.index);
      if (task.is_idle() || tracked.state == State::unseen) continue;
      const std::size_t row = settings_.by_task
                                  ? rows.size()
                                  : rows_by_name.try_emplace(task.name, rows.size()).first->second;
      if (row == rows.size()) rows.push_back({task.name, task.tid, 0});
      ++rows[row].tasks;
      rows[row].delays.add(tracked.delays);
    }
    std::erase_if(rows, [](const LatencyRow& row) { return row.delays.count == 0; });
    return std::move(result_);
  }

 private:
  enum class State : std::uint8_t { unseen, asleep, waiting, waiting_uncounted, running };

  struct Tracked {
    State state = State::unseen;
    std::uint64_t since = 0;
    Delays delays;
  };

  // For the delays that perf 6.1 does not see.
  State waiting_unseen_by_perf() const {
    return settings_.all_delays ? State::waiting : State::waiting_uncounted;
  }

  // As in perf, a task that is first met on a CPU starts to wait at that moment.
  Tracked& subject_of(const SchedEvent& event) {
    auto& task = slot(tracked_, event.subject.index);
    if (task.state == State::unseen) task = {State::waiting, event.time};
    return task;
  }

  void add_wakeup(const SchedEvent& event) {
    auto& task = slot(tracked_, event.subject.index);
    if (task.state != State::unseen && task.state != State::asleep) return;
    if (event.kind == Kind::waking && !settings_.all_delays) {
      if (task.state == State::asleep) task.state = State::waiting_uncounted;
      return;
    }
    task.state = State::waiting;
    task.since = event.time;
    ++result_.wakeups;
  }

  void add_switch(const SchedEvent& event) {
    const auto* expected =
        std::exchange(slot(on_cpu_, static_cast<std::size_t>(event.cpu)), &event.subject);
    if (expected != nullptr && expected->tid != event.current.tid) ++result_.broken_switches;

    auto& leaving = slot(tracked_, event.current.index);
    leaving.since = event.time;
    leaving.state = event.state == 0                ? State::waiting
                    : letter_of(event.state) == 'R' ? waiting_unseen_by_perf()
                                                    : State::asleep;
    auto& coming = subject_of(event);
    if (coming.state == State::asleep) return;
    const auto state = std::exchange(coming.state, State::running);
    if (event.subject.is_idle() || !settings_.cpus.admits(event.cpu)) return;
    if (state == State::waiting_uncounted) ++result_.uncounted;
    if (state != State::waiting || event.time < coming.since) return;
    const std::uint64_t delay = event.time - coming.since;
    coming.delays.add(
        {.count = 1, .total = delay, .longest = delay, .longest_start = coming.since});
  }

  const LatencySettings& settings_;
  Kind wakeup_;
  std::vector<Tracked> tracked_;  // By task.
  std::vector<const Task*> on_cpu_;
  Latencies result_;
};

}  // namespace

void Delays::add(const Delays& other) {
  runtime += other.runtime;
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
