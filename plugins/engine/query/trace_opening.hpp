#pragma once

#include "engine/sources/hardware-trace/trace_merger.hpp"
#include "engine/query/read_settings.hpp"

namespace perfhost::profile {

// Starts to decode the recording's hardware trace. Null if it has none. Throws with the reason why
// it cannot be decoded. The reader and the origin must outlive the result.
std::unique_ptr<decoding::DecodedRecords> open_trace(const Host& host, perfdata::Reader& reader,
                                                     const symbols::Origin& origin,
                                                     const ReadSettings& settings);

}  // namespace perfhost::profile
