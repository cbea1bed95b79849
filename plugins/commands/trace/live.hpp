// Tracing live is recording into a pipe, and reading that like any recording.
#pragma once

#include "descriptors.hpp"
#include "engine/capture/sample/recorder.hpp"
#include "engine/perfdata/input.hpp"

namespace perfhost::trace {

// `read` runs on another thread. If it returns early, the recording is stopped. Gives the
// workload's status.
int record_live(capture::RecordRequest request, const Invocation& invocation,
                const std::function<void(perfdata::Input)>& read);

// The descriptors that these processes have now.
Descriptors open_descriptors(const std::vector<int>& pids);

// This process and, if `to_terminal`, those that may be drawing its output: tracing them would
// feed on itself.
std::vector<int> own_processes(bool to_terminal);

}  // namespace perfhost::trace
