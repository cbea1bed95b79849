#pragma once

#include "engine/perfdata/metadata.hpp"

namespace perfhost::rewrite {

// Turns the times of jitdump files into those of a recording.
class JitClock {
 public:
  explicit JitClock(const perfdata::Metadata& metadata) : metadata_(metadata) {}

  // Takes the TIME_CONV record, which relates the CPU's cycle counter to the recording's clock.
  void learn(kernel::Record record);

  // Why the two cannot be compared, and what to do about it. Empty if they can.
  std::string mismatch(bool dump_counts_cycles) const;
  std::uint64_t time_of_cycles(std::uint64_t cycles) const;

 private:
  const perfdata::Metadata& metadata_;
  std::uint64_t shift_ = 0;
  std::uint64_t multiplier_ = 0;  // 0 until it is known.
  std::uint64_t zero_ = 0;
  std::uint64_t base_ = 0;  // A counter of less than 64 bits wraps around from here.
  std::uint64_t mask_ = UINT64_MAX;
};

}  // namespace perfhost::rewrite
