#pragma once

#include <vector>

#include "engine/events/event.hpp"
#include "engine/events/event_request.hpp"

namespace perfhost::capture {

// The names of the two events that --off-cpu opens, where the kernel lets it. No recording has
// them.
constexpr std::string_view switch_event = "context-switches, for --off-cpu";
constexpr std::string_view waking_event = "wakers, for --off-cpu";

// It takes its fields and its stacks as the first event does.
void add_switch_event(std::vector<events::EventRequest>& plan);
perf_event_attr waking_attributes(const perf_event_attr& of_switches);

// Takes those two out, and adds the three of events/wait_events.hpp as the last.
void store_wait_events(std::vector<events::Event>& events);

}  // namespace perfhost::capture
