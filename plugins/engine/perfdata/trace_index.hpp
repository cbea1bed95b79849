#pragma once

#include <vector>

#include "engine/perfdata/encoder.hpp"

namespace perfhost::perfdata {

// Where a file's AUXTRACE records are, without the data that follows each.
using TraceIndex = std::vector<Section>;

// As Feature::auxtrace.
inline std::string encode_trace_index(const TraceIndex& traces, kernel::ByteOrder order) {
  Encoder index(order);
  index.u64(traces.size());
  for (const auto& trace : traces) index.section(trace);
  return index.bytes();
}

}  // namespace perfhost::perfdata
