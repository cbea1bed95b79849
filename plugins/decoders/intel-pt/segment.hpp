// A segment runs from one PSB packet to the next, and can be decoded by itself.
#pragma once

#include <optional>

#include "settings.hpp"

namespace perfhost::pt {

template <auto Free>
struct Freer {
  void operator()(auto* decoder) const { Free(decoder); }
};
using PacketDecoder = std::unique_ptr<pt_packet_decoder, Freer<pt_pkt_free_decoder>>;
using QueryDecoder = std::unique_ptr<pt_query_decoder, Freer<pt_qry_free_decoder>>;

// At the first of these bytes, whether or not a packet starts there.
PacketDecoder decode_packets(const Settings& settings, TraceBytes bytes);

// The offset of the first PSB from `from` on, or else the size.
std::size_t find_segment(TraceBytes bytes, std::size_t from);

// What the packets between PSB and PSBEND say.
struct SegmentStart {
  std::optional<std::uint64_t> ip;  // If code was being traced.
  std::optional<std::uint64_t> tsc;

  static SegmentStart read(const Settings& settings, TraceBytes bytes);
};

// A trace has the low 56 bits of the counter. The others are those of a time nearby.
constexpr std::uint64_t whole_ticks(std::uint64_t tsc, std::uint64_t reference) {
  const auto distance = static_cast<std::int64_t>((tsc - reference) << 8) >> 8;
  const bool is_first_lap = reference >> 55 == 0;
  return is_first_lap ? tsc : reference + static_cast<std::uint64_t>(distance);
}

}  // namespace perfhost::pt
