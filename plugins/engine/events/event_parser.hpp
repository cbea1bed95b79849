#pragma once

#include "engine/events/event_catalog.hpp"

namespace perfhost::events {

// Resolves a list such as "{cycles,instructions}:u,sched:*", and opens nothing.
// Throws UsageError with the cause and the place.
std::vector<EventRequest> parse_events(EventCatalog& catalog, std::string_view list);

// Makes a group of the members, or one for each PMU if `by_pmu` is set. Those that need no PMU go
// into the first.
std::vector<EventRequest> make_groups(std::vector<EventRequest> members, bool by_pmu);

}  // namespace perfhost::events
