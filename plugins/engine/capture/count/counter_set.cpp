#include "engine/capture/count/counter_set.hpp"

#include <algorithm>
#include <perfhost/plugin.hpp>

#include "engine/events/generic_events.hpp"

namespace perfhost::capture {
namespace {

using events::Tool;

// Nothing is sampled, so terms about samples have no part here.
void set_counting(events::EventRequest& event, const Target& target,
                  const CounterSettings& settings) {
  auto& attributes = event.attributes;
  attributes.sample_period = attributes.freq = 0;
  attributes.sample_type = PERF_SAMPLE_IDENTIFIER;  // perf's reader wants this of several events.
  attributes.read_format = kernel::reading_format;
  attributes.inherit = event.inherit.value_or(settings.inherit);
  attributes.enable_on_exec = target.kind == Target::Kind::workload && settings.starts_at_exec;
}

// The kernel also calls a thread's counter enabled while the thread is on another kind of core.
bool is_idle_elsewhere(const events::EventRequest& event, kernel::Site site) {
  return counts::overstates_enabled_time(site) ||
         (event.is_for_one_kind && site.tid != kernel::any_thread);
}

kernel::Reading read_tool(Tool tool, std::chrono::nanoseconds elapsed,
                          std::optional<kernel::CpuTimes> times) {
  if (tool != Tool::duration && !times) return {};
  const auto [user, system] = times.value_or(kernel::CpuTimes{});
  const auto time = tool == Tool::duration ? elapsed : tool == Tool::user_time ? user : system;
  const auto whole = static_cast<std::uint64_t>(elapsed.count());
  return {static_cast<std::uint64_t>(time.count()), whole, whole};
}

}  // namespace

CounterSet::CounterSet(const kernel::Machine& machine, std::vector<events::EventRequest> events,
                       const Target& target, const CounterSettings& settings)
    : requests_(std::move(events)) {
  for (auto& event : requests_) set_counting(event, target, settings);
  const auto sites_of = [&](const events::EventRequest& event) { return target.sites_of(event); };
  opened_ = open_events(machine, requests_,
                        {OpeningPolicy::Purpose::counting, sites_of, settings.on_attempt});
  for (std::size_t index = 0; index < requests_.size(); ++index) {
    // What has no counters still gets its lines in the output.
    auto& [sites, counters, stack_sizes, why_unsupported] = opened_[index];
    const bool is_tool = requests_[index].tool != Tool::none;
    if (is_tool || !why_unsupported.empty()) sites = sites_of(requests_[index]);
    if (is_tool) sites.resize(1);
  }
  open_clocks(machine, target, settings);
}

void CounterSet::open_clocks(const kernel::Machine& machine, const Target& target,
                             const CounterSettings& settings) {
  bool is_needed = false;
  for (std::size_t index = 0; index < requests_.size(); ++index) {
    const auto& opened = opened_[index];
    is_needed = is_needed || (!opened.counters.empty() &&
                              is_idle_elsewhere(requests_[index], opened.sites.front()) &&
                              counts::may_be_multiplexed(requests_[index].attributes));
  }
  if (!is_needed) return;
  auto& clock =
      clock_requests_.emplace_back(events::numbered_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY));
  clock.name = "dummy";
  set_counting(clock, target, settings);
  auto on_each_cpu = target;
  if (target.cpus.front() == kernel::any_cpu) on_each_cpu.cpus = machine.online_cpus();
  const auto sites_of = [&](const auto& event) { return on_each_cpu.sites_of(event); };
  clocks_ = open_events(machine, clock_requests_, {OpeningPolicy::Purpose::counting, sites_of});
}

// The clocks run inside the events' time, so that an event that always ran is not scaled.
void CounterSet::enable(Start which) const {
  enable_events(requests_, opened_, which);
  enable_events(clock_requests_, clocks_, which);
}

void CounterSet::disable() const {
  disable_events(clock_requests_, clocks_);
  disable_events(requests_, opened_);
}

std::map<std::pair<int, int>, std::uint64_t> CounterSet::times_on_cpus() const {
  std::map<std::pair<int, int>, std::uint64_t> times;
  for (const auto& [sites, counters, stack_sizes, why_unsupported] : clocks_) {
    for (std::size_t index = 0; index < counters.size(); ++index) {
      times[{sites[index].tid, sites[index].cpu}] =
          counters[index].read().value_or(kernel::Reading{}).running;
    }
  }
  return times;
}

std::vector<counts::CountedEvent> CounterSet::events() const {
  std::vector<counts::CountedEvent> all;
  all.reserve(requests_.size());
  for (std::size_t index = 0; index < requests_.size(); ++index) {
    all.push_back({requests_[index], opened_[index].sites, opened_[index].why_unsupported});
  }
  return all;
}

counts::Round CounterSet::read(std::chrono::nanoseconds elapsed,
                               std::optional<kernel::CpuTimes> times) const {
  counts::Round round{elapsed};
  auto on_cpus = times_on_cpus();
  for (std::size_t index = 0; index < requests_.size(); ++index) {
    auto& readings = round.readings.emplace_back();
    if (const Tool tool = requests_[index].tool; tool != Tool::none)
      readings.push_back(read_tool(tool, elapsed, times));
    for (const auto& counter : opened_[index].counters)
      readings.push_back(counter.read().value_or(kernel::Reading{}));
    const auto& sites = opened_[index].sites;
    readings.resize(sites.size());
    const bool may_wait = counts::may_be_multiplexed(requests_[index].attributes);
    for (std::size_t site = 0; site < sites.size(); ++site) {
      if (!is_idle_elsewhere(requests_[index], sites[site])) continue;
      auto& reading = readings[site];
      const auto [tid, only_cpu, cgroup] = sites[site];
      std::uint64_t wanted = 0;
      for (const int cpu :
           only_cpu != kernel::any_cpu ? std::vector{only_cpu} : requests_[index].cpus)
        wanted += may_wait ? on_cpus[{tid, cpu}] : 0;
      reading.enabled = std::max(reading.running, std::min(reading.enabled, wanted));
    }
  }
  return round;
}

}  // namespace perfhost::capture
