#pragma once

#include <perfhost/command.hpp>

#include "frontend/options/record_options.hpp"

namespace perfhost::frontend {

// Records the invocation's arguments as a command, or the target. Returns that command's status.
int record(const Invocation& invocation, RecordRequest request);

}  // namespace perfhost::frontend
