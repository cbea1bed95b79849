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

// Physical memory is in blocks of one size, which are numbered from address 0.
struct MemoryTopology {
  std::uint64_t block_size = 0;
  std::vector<std::pair<std::uint64_t, std::vector<int>>> blocks_by_node;
};

// Throws if the feature is cut short.
MemoryTopology read_memory_topology(kernel::ByteReader feature);

}  // namespace perfhost::perfdata
