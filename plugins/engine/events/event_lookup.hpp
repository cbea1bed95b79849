// Finds what one written event means. A glob, a hybrid CPU or an uncore PMU can make it several.
#pragma once

#include "engine/events/terms.hpp"

namespace perfhost::events {

struct FoundEvents {
  std::vector<EventRequest> events;
  std::string_view modifiers;  // Not yet applied.
};

// Throws Mistake, or NotOnThisMachine.
FoundEvents look_up(EventCatalog& catalog, const EventSyntax& syntax);

}  // namespace perfhost::events
