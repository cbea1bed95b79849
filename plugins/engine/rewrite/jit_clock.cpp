#include "engine/rewrite/jit_clock.hpp"

#include <fmt/format.h>

#include <ctime>

namespace perfhost::rewrite {

void JitClock::learn(kernel::Record record) {
  auto body = record.body();
  if (body.rest().size() < 24) return;
  shift_ = body.u64() & 63;
  multiplier_ = body.u64();
  zero_ = body.u64();
  if (body.rest().size() < 18) return;  // Before Linux 5.10 it ended here.
  const auto wrapping = body.words(2);
  if (body.bytes(2).back() == 0) return;
  base_ = wrapping[0];
  mask_ = wrapping[1];
}

std::string JitClock::mismatch(bool dump_counts_cycles) const {
  for (const auto& event : metadata_.events) {
    const auto& attributes = event.attributes;
    if ((attributes.sample_type & PERF_SAMPLE_TIME) == 0 || !attributes.sample_id_all) {
      return "the recording has no times to compare its own with: record with -k mono -T";
    }
    if (dump_counts_cycles && attributes.use_clockid) {
      return "its times count CPU cycles, which go with the kernel's own clock alone: unset "
             "JITDUMP_USE_ARCH_TIMESTAMP and record again";
    }
    if (!dump_counts_cycles && (!attributes.use_clockid || attributes.clockid != CLOCK_MONOTONIC)) {
      return fmt::format(
          "its clock is CLOCK_MONOTONIC and the recording's is {}: record with -k mono (-k 1)",
          attributes.use_clockid ? fmt::format("clock {}", attributes.clockid) : "perf's own");
    }
  }
  if (dump_counts_cycles && multiplier_ == 0) {
    return "its times count CPU cycles, and the recording does not relate those to its clock: "
           "unset JITDUMP_USE_ARCH_TIMESTAMP and record with -k mono";
  }
  return {};
}

std::uint64_t JitClock::time_of_cycles(std::uint64_t cycles) const {
  cycles = base_ + ((cycles - base_) & mask_);
  const std::uint64_t remainder = cycles & ((std::uint64_t{1} << shift_) - 1);
  return zero_ + (cycles >> shift_) * multiplier_ + (remainder * multiplier_ >> shift_);
}

}  // namespace perfhost::rewrite
