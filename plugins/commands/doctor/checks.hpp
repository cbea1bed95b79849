#pragma once

#include "engine/events/event_catalog.hpp"

namespace perfhost::doctor {

struct Finding {
  std::string subject;
  bool works;
  std::string detail;  // If it does not work, the cause and the fix.
};

// Tries each thing as this user, with events that are opened but never started.
std::vector<Finding> examine(events::EventCatalog& catalog);

}  // namespace perfhost::doctor
