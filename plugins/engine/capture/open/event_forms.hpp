// An old kernel knows fewer attributes, and a PMU may refuse or demand `exclude_guest`. Neither
// says which, so an event is tried in several forms that all measure the same.
#pragma once

#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"

namespace perfhost::capture {

// Leaves the event as the kernel took it. Throws std::system_error with the last refusal.
kernel::Counter open_nearest_form(events::EventRequest& event, kernel::Site site,
                                  const kernel::Counter* leader = nullptr);

// As it stands, at a further site.
inline kernel::Counter open_as_it_is(const events::EventRequest& event, kernel::Site site,
                                     const kernel::Counter* leader) {
  return {event.attributes, site, leader, event.config3};
}

}  // namespace perfhost::capture
