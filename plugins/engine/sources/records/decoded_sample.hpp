#pragma once

#include <cstdint>
#include <string_view>

#include "abi/bytes.hpp"
#include "abi/sample_layout.hpp"

namespace perfhost::sources {

// What a CPU measured of the operation that a sample stands for.
struct Access {
  std::uint64_t weight;
  std::uint64_t data_source;
  std::uint64_t physical_address;
};

// What has run since the last sample of the same event that had such a count.
struct CycleCount {
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;
};

// A sample that was made from a hardware trace. What its event lacks is as in a sample of the
// kernel's: a time of 0, a CPU of -1, or nothing.
struct DecodedSample {
  std::uint32_t event;
  std::uint8_t mode;
  kernel::SampleHead head;
  std::uint32_t flow;        // PERFHOST_FLOW_* bits.
  std::uint32_t call_depth;  // After this branch.
  kernel::Words call_chain;  // These two are laid out as the kernel's.
  kernel::Words branches;
  std::string_view payload;
  const Access* access = nullptr;
};

}  // namespace perfhost::sources
