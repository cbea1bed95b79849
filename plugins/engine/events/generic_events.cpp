#include "engine/events/generic_events.hpp"

#include <fmt/format.h>

#include <array>

#include "engine/events/cache_events.hpp"

namespace perfhost::events {
namespace {

constexpr auto table = std::to_array<GenericEvent>({
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cycles", "cpu-cycles",
     "Clock cycles of the core"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "instructions", "",
     "Instructions that retired"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "cache-references", "",
     "Accesses, usually to the last-level cache"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "cache-misses", "",
     "Misses, usually of the last-level cache"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branches", "branch-instructions",
     "Branches that retired"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "branch-misses", "",
     "Branches that were mispredicted"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus-cycles", "", "Clock cycles of the bus"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend",
     "idle-cycles-frontend", "Cycles with nothing to issue"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stalled-cycles-backend",
     "idle-cycles-backend", "Cycles in which execution stalled"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, "ref-cycles", "",
     "Cycles at the nominal frequency"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, "cpu-clock", "", "Time, by a timer on each CPU"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "task-clock", "",
     "Time for which the thread ran"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "page-faults", "faults",
     "Page faults of any kind"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "context-switches", "cs",
     "Switches from one thread to another"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, "cpu-migrations", "migrations",
     "Moves of a thread to another CPU"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor-faults", "",
     "Page faults served from memory"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major-faults", "",
     "Page faults that waited for a device"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS, "alignment-faults", "",
     "Unaligned accesses that the kernel mended"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS, "emulation-faults", "",
     "Instructions that the kernel emulated"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, "dummy", "", "Nothing; it carries other records"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT, "bpf-output", "", "What BPF programs write"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES, "cgroup-switches", "",
     "Switches to a thread of another cgroup"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, "duration_time", "", "Elapsed time", Tool::duration},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, "user_time", "", "The command's time in user space",
     Tool::user_time},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, "system_time", "", "The command's time in the kernel",
     Tool::system_time},
});

std::string base_name(const perf_event_attr& attributes) {
  for (const auto& event : table) {
    if (event.type == attributes.type && event.config == generic_config(attributes)) {
      return std::string(event.name);
    }
  }
  if (attributes.type == PERF_TYPE_HW_CACHE) {
    if (auto name = cache_event_name(generic_config(attributes)); !name.empty()) return name;
  }
  if (attributes.type == PERF_TYPE_RAW) return fmt::format("r{:x}", attributes.config);
  return fmt::format("{}:{:#x}", attributes.type, attributes.config);
}

}  // namespace

std::span<const GenericEvent> generic_events() { return table; }

EventRequest numbered_event(std::uint32_t type, std::uint64_t config) {
  EventRequest event;
  event.attributes.type = type;
  event.attributes.config = config;
  if (type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK) {
    event.unit = "msec";
    event.scale = 1e-6;
  }
  if (type == PERF_TYPE_TRACEPOINT) {
    event.attributes.sample_period = 1;
    event.attributes.sample_type =
        PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
  }
  return event;
}

std::optional<EventRequest> find_generic_event(std::string_view name) {
  for (const auto& generic : table) {
    if (name != generic.name && (name.empty() || name != generic.alias)) continue;
    auto event = numbered_event(generic.type, generic.config);
    event.tool = generic.tool;
    if (event.tool != Tool::none) event.unit = "ns";
    return event;
  }
  const auto config = find_cache_event(name);
  return config ? std::optional(numbered_event(PERF_TYPE_HW_CACHE, *config)) : std::nullopt;
}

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
