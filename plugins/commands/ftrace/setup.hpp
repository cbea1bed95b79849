#pragma once

#include "request.hpp"
#include "trace_buffer.hpp"

namespace perfhost::ftrace {

// Gives the buffer its filters and its tracer, with tracing off. No `threads` means all.
void set_up(TraceBuffer& buffer, const Request& request, const std::vector<int>& threads);

// Whether the kernel, which goes by the ids of the first PID namespace, knows tasks by ours.
bool has_kernels_pids(const kernel::Machine& machine);

}  // namespace perfhost::ftrace
