#include "capture/counter_set.hpp"

#include <perfhost/plugin.hpp>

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
    auto& [sites, counters, why_unsupported] = opened_[index];
    const bool is_tool = requests_[index].tool != Tool::none;
    if (is_tool || !why_unsupported.empty()) sites = sites_of(requests_[index]);
    if (is_tool) sites.resize(1);
  }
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
  for (std::size_t index = 0; index < requests_.size(); ++index) {
    auto& readings = round.readings.emplace_back();
    if (const Tool tool = requests_[index].tool; tool != Tool::none)
      readings.push_back(read_tool(tool, elapsed, times));
    for (const auto& counter : opened_[index].counters)
      readings.push_back(counter.read().value_or(kernel::Reading{}));
    readings.resize(opened_[index].sites.size());
  }
  return round;
}

}  // namespace perfhost::capture
