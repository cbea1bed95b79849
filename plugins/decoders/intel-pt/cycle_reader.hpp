#pragma once

#include "segment.hpp"

namespace perfhost::pt {

// Sums the CYC packets of a segment. libipt's queries turn those into times and keep the counts to
// themselves, so this reads the packets again, in step with the queries.
class CycleReader {
 public:
  CycleReader(const Settings& settings, TraceBytes segment)
      : packets_(decode_packets(settings, segment)), has_threshold_(settings.has_cycle_threshold) {}

  // Each of these passes what a query has just taken, which ends a block of `count` instructions.
  // If the trace tells the cycles at that moment, they become a step.
  void pass_outcome(std::uint16_t count, Steps& steps);
  void pass(pt_packet_type type, std::uint16_t count, Steps& steps);
  // Passes all the rest.
  void finish(Steps& steps);

 private:
  void tell(std::uint16_t count, Steps& steps);

  PacketDecoder packets_;
  bool has_threshold_;
  std::uint64_t untold_ = 0;
  unsigned outcomes_left_ = 0;
};

}  // namespace perfhost::pt
