#include "events/generic_events.hpp"

#include <fmt/core.h>

#include <array>

namespace perfhost::events {
namespace {

constexpr auto table = std::to_array<GenericEvent>({
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cycles", "cpu-cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "instructions"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "cache-references"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "cache-misses"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branches", "branch-instructions"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "branch-misses"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus-cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend",
     "idle-cycles-frontend"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stalled-cycles-backend",
     "idle-cycles-backend"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, "ref-cycles"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, "cpu-clock"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "task-clock"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "page-faults", "faults"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "context-switches", "cs"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, "cpu-migrations", "migrations"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor-faults"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major-faults"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS, "alignment-faults"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS, "emulation-faults"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, "dummy"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT, "bpf-output"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES, "cgroup-switches"},
});

std::string base_name(const perf_event_attr& attributes) {
  for (const auto& event : table) {
    if (event.type == attributes.type && event.config == attributes.config) {
      return std::string(event.name);
    }
  }
  if (attributes.type == PERF_TYPE_RAW) return fmt::format("r{:x}", attributes.config);
  return fmt::format("{}:{:#x}", attributes.type, attributes.config);
}

}  // namespace

std::span<const GenericEvent> generic_events() { return table; }

std::string name_from_attributes(const perf_event_attr& attributes) {
  std::string modifiers;
  if (attributes.exclude_kernel || attributes.exclude_user || attributes.exclude_hv) {
    if (!attributes.exclude_kernel) modifiers += 'k';
    if (!attributes.exclude_user) modifiers += 'u';
    if (!attributes.exclude_hv) modifiers += 'h';
  }
  modifiers.append(attributes.precise_ip, 'p');
  // Guests are left out by default, unless there is another modifier.
  const bool guests_by_default = !modifiers.empty();
  if (attributes.exclude_host || (attributes.exclude_guest != 0) == guests_by_default) {
    if (!attributes.exclude_host) modifiers += 'H';
    if (!attributes.exclude_guest) modifiers += 'G';
  }
  return base_name(attributes) + (modifiers.empty() ? "" : ":") + modifiers;
}

}  // namespace perfhost::events
