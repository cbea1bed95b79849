// Options about the recorder's own work: reading procfs, and draining the buffers.
#pragma once

#include <perfhost/options.hpp>

#include "engine/capture/sample/sampling_plan.hpp"

namespace perfhost::frontend {

void declare_map_timeout(Options& options, capture::Synthesis& synthesis);  // --proc-map-timeout.
// That, -r, --no-bpf-event and --num-thread-synthesize.
void declare_capture(Options& options, capture::SamplingRequest& sampling);
// Those, and the ones that only `record` has.
void declare_recorder(Options& options, capture::SamplingRequest& sampling);

}  // namespace perfhost::frontend
