#pragma once

#include <perfhost/command.hpp>

#include "frontend/options/record_options.hpp"

namespace perfhost::profiling {

// As frontend::record, but the recording is of the heap. The request names no events.
int record_heap(const Invocation& invocation, frontend::RecordRequest request);

}  // namespace perfhost::profiling
