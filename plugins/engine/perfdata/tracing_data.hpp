#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// What a recording says of its tracepoints, as the text that tracefs had.
struct TracingData {
  struct Tracepoint {
    std::string system;
    std::string name;
    std::string format;
  };

  kernel::ByteOrder order = kernel::ByteOrder::native;
  int long_size = sizeof(long);
  std::map<std::uint64_t, Tracepoint> tracepoints;  // By id, which is the config of their events.
  std::string kernel_symbols;                       // Only old recordings have them.
  std::string kernel_strings;
  std::string thread_names;

  void add(std::string_view system, std::string_view format);
};

// Of damaged data, it keeps all that precedes the damage.
TracingData read_tracing_data(std::string_view feature);

// Gives "system:name" to the tracepoints of an old recording, which has no names for its events.
void name_tracepoints(Metadata& metadata);

}  // namespace perfhost::perfdata
