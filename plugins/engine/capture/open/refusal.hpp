// Why the kernel refused to open an event, and the smallest change that would let it.
#pragma once

#include <string>

#include "engine/events/event_request.hpp"
#include "perf/counter.hpp"
#include "system/machine.hpp"

namespace perfhost::capture {

// The machine cannot measure the event, as against not letting this user.
bool means_unsupported(int error);

std::string explain_refusal(const kernel::Machine& machine, const events::EventRequest& event,
                            kernel::Site site, int error);

// The command that changes a kernel setting now, and the line that keeps it.
std::string how_to_set(std::string_view setting, std::int64_t value);

}  // namespace perfhost::capture
