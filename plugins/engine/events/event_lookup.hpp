// Finds what one written event means. A glob, a hybrid CPU or an uncore PMU can make it several.
#pragma once

#include "events/event_catalog.hpp"
#include "events/syntax.hpp"

namespace perfhost::events {

// The event is well formed, but this machine does not have its PMU.
class AbsentPmu : public Mistake {
 public:
  using Mistake::Mistake;
};

struct FoundEvents {
  std::vector<EventRequest> events;
  std::string_view modifiers;  // Not yet applied.
};

// Throws Mistake.
FoundEvents look_up(EventCatalog& catalog, const EventSyntax& syntax);

}  // namespace perfhost::events
