#pragma once

#include <span>

#include "engine/events/event_request.hpp"

namespace perfhost::listing {

// A JSON array with an object for each event.
std::string describe_resolved(std::span<const events::EventRequest> events);

}  // namespace perfhost::listing
