#pragma once

#include <perfhost/command.hpp>
#include <span>

#include "engine/events/event_request.hpp"
#include "engine/perfdata/feature_writer.hpp"

namespace perfhost::capture {

// What a new recording says of the machine, the command line, and its events' groups and formats.
perfdata::Features describe_recording(const kernel::Machine& machine, const Invocation& invocation,
                                      std::span<const events::EventRequest> events);

}  // namespace perfhost::capture
