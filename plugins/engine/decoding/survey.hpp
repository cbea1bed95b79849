#pragma once

#include "decoding/history.hpp"
#include "decoding/stream.hpp"

namespace perfhost::decoding {

// What a first reading of a recording finds.
struct Survey {
  History history;
  std::map<std::uint32_t, std::vector<Buffer>> buffers;  // By ring.

  Survey(const perfdata::Input& input, CodeMapper mapper);
  bool is_per_cpu() const;
};

}  // namespace perfhost::decoding
