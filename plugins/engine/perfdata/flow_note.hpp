#pragma once

#include <cstdint>
#include <cstring>

#include "abi/records.hpp"

namespace perfhost::perfdata {

// What a sample from a hardware trace knows that the format has no field for. It follows the last
// field, in memory alone.
struct FlowNote {
  std::uint32_t flow;   // PERFHOST_FLOW_* bits.
  std::uint32_t depth;  // Of calls, after this branch.

  static FlowNote of(kernel::Record sample) {
    FlowNote note{};
    std::memcpy(&note, sample.data() + sample.size() - sizeof(note), sizeof(note));
    return note;
  }
};

}  // namespace perfhost::perfdata
