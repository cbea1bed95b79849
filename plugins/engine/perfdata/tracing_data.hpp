#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/perfdata/metadata.hpp"
#include "engine/tracepoints/tracing_data.hpp"

namespace perfhost::perfdata {

using tracepoints::TracingData;

// Of damaged data, it keeps all that precedes the damage.
TracingData read_tracing_data(std::string_view feature);

// Gives "system:name" to the tracepoints of an old recording, which has no names for its events.
void name_tracepoints(Metadata& metadata);

}  // namespace perfhost::perfdata
