// The tracepoints that a chart is made from.
#pragma once

#include <perfhost/profile.hpp>

#include "chart.hpp"

namespace perfhost::timechart {

enum class Role : std::uint8_t {
  none,
  context_switch,
  wakeup,
  idle,
  frequency,
  call_start,
  call_end,
  clock  // No tracepoint, but samples whose periods are times.
};

struct Layout {
  Role role = Role::none;
  std::vector<std::uint32_t> fields;  // The indexes of those that tracepoints.cpp lists for it.
  Activity call = Activity::read;
};

// Throws if the event is one of ours, and lacks what that should have.
Layout layout_of(const Profile& profile, const Event& event);

// These are lists for `record -e`.
constexpr std::string_view task_events =
    "sched:sched_switch,sched:sched_wakeup,sched:sched_wakeup_new";
constexpr std::string_view power_events = "power:cpu_idle,power:cpu_frequency";
std::string call_events();

}  // namespace perfhost::timechart
