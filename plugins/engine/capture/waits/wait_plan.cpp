#include "engine/capture/waits/wait_plan.hpp"

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <system_error>

#include "engine/events/wait_events.hpp"
#include "perf/counter.hpp"

namespace perfhost::capture {
namespace {

bool may_sample_kernel() try {
  const kernel::Counter trial(
      {.type = PERF_TYPE_SOFTWARE, .size = sizeof(perf_event_attr), .config = PERF_COUNT_SW_DUMMY},
      {.tid = 0});
  return true;
} catch (const std::system_error&) {
  return false;
}

// Every event of that kind gives a sample, which is laid out as the other's and has a period.
perf_event_attr alike(const perf_event_attr& other, std::uint32_t type, std::uint64_t config) {
  constexpr std::uint64_t of_hardware = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_AUX;
  perf_event_attr own{
      .type = type,
      .size = other.size,
      .config = config,
      .sample_type = (other.sample_type & ~of_hardware) | PERF_SAMPLE_PERIOD | PERF_SAMPLE_TIME,
      .read_format = other.read_format};
  own.sample_period = own.sample_id_all = 1;
  own.inherit = other.inherit;
  own.disabled = other.disabled;
  own.enable_on_exec = other.enable_on_exec;
  own.use_clockid = other.use_clockid;
  own.clockid = other.clockid;
  own.exclude_callchain_user = other.exclude_callchain_user;
  own.exclude_callchain_kernel = other.exclude_callchain_kernel;
  own.sample_max_stack = other.sample_max_stack;
  own.sample_regs_user = other.sample_regs_user;
  own.sample_regs_intr = other.sample_regs_intr;
  own.sample_stack_user = other.sample_stack_user;
  return own;
}

}  // namespace

void add_switch_event(std::vector<events::EventRequest>& plan) {
  auto& attributes = plan.front().attributes;
  if (plan.front().samples_group || attributes.write_backward)
    throw UsageError("--off-cpu cannot go with --overwrite, or with a first event that has :S");
  if (attributes.type == PERF_TYPE_SOFTWARE && attributes.config <= PERF_COUNT_SW_TASK_CLOCK)
    attributes.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_TIME;
  if (!may_sample_kernel()) return;
  events::EventRequest event{
      .name = std::string(switch_event),
      .attributes = alike(attributes, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES),
      .names_privilege = true,
      .cgroup = plan.front().cgroup,
      .adapts_stack_copy = plan.front().adapts_stack_copy};
  plan.push_back(std::move(event));
}

perf_event_attr waking_attributes(const perf_event_attr& of_switches) {
  constexpr std::uint32_t usual_copy = 8192;
  auto attributes = alike(of_switches, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT);
  attributes.inherit = attributes.disabled = attributes.enable_on_exec = 0;
  attributes.sample_type |= PERF_SAMPLE_RAW;
  attributes.sample_stack_user = usual_copy;
  return attributes;
}

void store_wait_events(std::vector<events::Event>& events) {
  const auto attributes =
      alike(events.front().attributes, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT);
  // The kernel reports losses under the ids of its own events, and counts those up from 1.
  std::uint64_t unused_id = std::uint64_t{1} << 62;
  for (const auto& [name, source] : {std::pair(events::blocked_time, switch_event),
                                     std::pair(events::runnable_time, std::string_view()),
                                     std::pair(events::wait_ended, waking_event)}) {
    events::Event event{attributes, {unused_id++}, std::string(name)};
    const auto opened = std::ranges::find(events, source, &events::Event::name);
    if (!source.empty() && opened != events.end()) {
      event.ids.insert(event.ids.end(), opened->ids.begin(), opened->ids.end());
      events.erase(opened);
    }
    events.push_back(std::move(event));
  }
}

}  // namespace perfhost::capture
