// Options that the commands that sample share.
#pragma once

#include <perfhost/options.hpp>

#include "engine/capture/sample/sampling_plan.hpp"
#include "engine/capture/sample/trace_request.hpp"
#include "engine/events/event_catalog.hpp"

namespace perfhost::frontend {

// What is sampled if no event is named: cycles, on each kind of core.
std::vector<events::EventRequest> default_events(events::EventCatalog& catalog);

// -F, -c and -m. With `trace_pages`, -m may have a second size after a comma.
void declare_rate(Options& options, capture::SamplingRequest& sampling,
                  std::optional<std::size_t>* trace_pages = nullptr);
void declare_snapshots(Options& options, capture::TraceRequest& trace);  // -S and --aux-sample.

}  // namespace perfhost::frontend
