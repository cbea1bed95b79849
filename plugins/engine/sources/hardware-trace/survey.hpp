#pragma once

#include "engine/sources/hardware-trace/history.hpp"
#include "engine/sources/hardware-trace/stream.hpp"

namespace perfhost::decoding {

// What a first reading of a recording finds.
struct Survey {
  History history;
  std::map<std::uint32_t, std::vector<Buffer>> buffers;  // By ring.

  Survey(const perfdata::Input& input, CodeMapper mapper);
  bool is_per_cpu() const;
};

}  // namespace perfhost::decoding
