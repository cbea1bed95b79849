#pragma once

#include <map>

#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// Each is -1 where the recording does not say.
struct RecordedCpu {
  int socket = -1;
  int die = -1;
  int core = -1;
  int node = -1;
};

// By CPU, as far as the features are whole.
std::map<int, RecordedCpu> read_topology(const Metadata& metadata);

}  // namespace perfhost::perfdata
