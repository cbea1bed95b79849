#include "cycle_reader.hpp"

#include <utility>

namespace perfhost::pt {

// The cycles before a packet of several outcomes are those of the first.
void CycleReader::pass_outcome(std::uint16_t count, Steps& steps) {
  if (outcomes_left_ == 0) pass(ppt_tnt_8, count, steps);
  if (outcomes_left_ != 0) --outcomes_left_;
}

// With a threshold the CPU leaves out some counts, so only one right before a packet is exact.
void CycleReader::pass(pt_packet_type type, std::uint16_t count, Steps& steps) {
  bool is_exact = false;
  for (pt_packet packet{}; pt_pkt_next(packets_.get(), &packet, sizeof(packet)) > 0;) {
    if (packet.type == ppt_tnt_64) packet.type = ppt_tnt_8;
    if (packet.type == type) {
      if (type == ppt_tnt_8) outcomes_left_ = packet.payload.tnt.bit_size;
      if (is_exact || !has_threshold_) tell(count, steps);
      return;
    }
    if (packet.type == ppt_cyc) untold_ += packet.payload.cyc.value;
    if (packet.type != ppt_pad && packet.type != ppt_fup) is_exact = packet.type == ppt_cyc;
  }
}

void CycleReader::finish(Steps& steps) {
  pass(ppt_invalid, 0, steps);
  tell(0, steps);
}

void CycleReader::tell(std::uint16_t count, Steps& steps) {
  if (untold_ == 0) return;
  steps.add({.target = std::exchange(untold_, 0), .count = count, .kind = PERFHOST_STEP_CYCLES});
}

}  // namespace perfhost::pt
