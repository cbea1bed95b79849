// The AUXTRACE_ERROR record.
#pragma once

#include <string>

#include "abi/records.hpp"
#include "engine/events/trace_error.hpp"

namespace perfhost::perfdata {

events::TraceError parse_trace_error(kernel::Record record);  // Throws MalformedData.
std::string encode_trace_error(const events::TraceError& error);

}  // namespace perfhost::perfdata
