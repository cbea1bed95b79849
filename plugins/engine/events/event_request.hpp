#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace perfhost::events {

// What perfhost measures itself, without the kernel's counters.
enum class Tool : std::uint8_t { none, duration, user_time, system_time };

// Terms that override, for one event, the options of a command that samples.
struct SamplingTerms {
  bool fixes_rate = false;  // The user wrote its period or frequency. Any other is a default.
  std::optional<bool> time;
  std::optional<bool> overwrite;
  std::string call_graph;
  std::optional<std::uint32_t> stack_size;
  std::optional<std::uint16_t> max_stack;
};

// One event on one PMU, ready to be opened.
struct EventRequest {
  std::string name;  // As typed, unless a term names it.
  perf_event_attr attributes{.size = sizeof(perf_event_attr)};
  std::uint64_t config3 = 0;
  std::uint64_t given_config = 0;  // The bits of config that a term has set or cleared.
  Tool tool = Tool::none;

  // The members of a group follow their leader, which has the group's name.
  bool is_member = false;
  std::string group_name;
  bool weak_group = false;    // W: if the PMU cannot take the group, its members go alone.
  bool needs_leader = false;  // Even then this one stays, as Intel's top-down events must.

  std::string pmu;        // Empty for what the kernel numbers alike on every machine.
  std::vector<int> cpus;  // Those that its PMU serves. Empty for all.
  bool is_uncore = false;
  bool is_for_one_kind = false;             // Its PMU is that of one of the CPU's kinds of core.
  std::optional<std::uint64_t> own_config;  // That PMU's own code for a generic event.
  bool is_default = false;                  // Nobody named it, so any clock may stand in.
  bool is_absent = false;                   // A metric wants it, but this machine lacks it.

  std::string unit;
  double scale = 1;
  bool per_package = false;
  bool is_snapshot = false;
  bool per_core = false;  // Its count is shown as the sum over the threads of each core.

  bool highest_precision = false;  // P: as many p's as the CPU takes.
  bool samples_group = false;      // S: its samples carry the counts of its group.
  bool names_privilege = false;    // It has a u, k or h modifier.
  bool names_side = false;         // It has a G or H modifier.
  std::optional<bool> inherit;
  SamplingTerms sampling;

  std::string tracepoint;  // "system:name", if it was named so.
  std::string filter;
  std::string cgroup;

  // For `--call-graph auto` without a size.
  bool adapts_stack_copy = false;
  int bpf_program = -1;
  // The kernel cannot change the size of the copy, so each site has a counter for each of these
  // too. The one that is enabled is that of the size in `attributes`.
  std::vector<std::uint32_t> stack_sizes;
};

// The index just past the group that starts at `leader`.
inline std::size_t end_of_group(std::span<const EventRequest> events, std::size_t leader) {
  std::size_t end = leader + 1;
  while (end < events.size() && events[end].is_member) ++end;
  return end;
}

}  // namespace perfhost::events
