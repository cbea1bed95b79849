#include "segment.hpp"

namespace perfhost::pt {

PacketDecoder decode_packets(const Settings& settings, TraceBytes bytes) {
  const auto config = settings.config_for(bytes);
  PacketDecoder decoder(pt_pkt_alloc_decoder(&config));
  if (!decoder) throw std::bad_alloc();
  pt_pkt_sync_set(decoder.get(), 0);
  return decoder;
}

// libipt's own search needs a decoder for each call, and takes eight bytes at a time.
std::size_t find_segment(TraceBytes bytes, std::size_t from) {
  constexpr std::string_view psb = "\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\202";
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  std::size_t found = text.find(psb, from);
  if (found == std::string_view::npos) return bytes.size();
  // The packet before may end in the same two bytes.
  while (text.substr(found + psb.size()).starts_with(psb.substr(0, 2))) found += 2;
  return found;
}

SegmentStart SegmentStart::read(const Settings& settings, TraceBytes bytes) {
  SegmentStart start;
  if (bytes.empty()) return start;
  const auto decoder = decode_packets(settings, bytes);
  pt_packet packet{};
  while (pt_pkt_next(decoder.get(), &packet, sizeof(packet)) > 0 && packet.type != ppt_psbend &&
         packet.type != ppt_ovf) {
    if (packet.type == ppt_tsc) start.tsc = packet.payload.tsc.tsc;
    if (packet.type != ppt_fup || packet.payload.ip.ipc == pt_ipc_suppressed) continue;
    const std::uint64_t ip = packet.payload.ip.ip;
    const bool is_high = packet.payload.ip.ipc == pt_ipc_sext_48 && ip >> 47 != 0;
    start.ip = is_high ? ip | UINT64_MAX << 48 : ip;
  }
  return start;
}

}  // namespace perfhost::pt
