#include "packet_text.hpp"

#include <fmt/format.h>

#include "segment.hpp"

namespace perfhost::pt {
namespace {

std::string describe_address(std::string_view name, const pt_packet_ip& address) {
  return address.ipc == pt_ipc_suppressed ? fmt::format("{} no ip", name)
                                          : fmt::format("{} {:#x}", name, address.ip);
}

std::string describe_outcomes(const pt_packet_tnt& outcomes) {
  std::string letters;
  for (int bit = outcomes.bit_size - 1; bit >= 0; --bit) {
    letters += (outcomes.payload >> bit & 1) != 0 ? 'T' : 'N';
  }
  return fmt::format("TNT {} ({})", letters, outcomes.bit_size);
}

// `bits` is the second byte, since libipt does not know the interrupt flag.
std::string describe_mode(const pt_packet_mode& mode, std::uint8_t bits) {
  if (mode.leaf == pt_mol_tsx) {
    return fmt::format("MODE.TSX TXAbort:{} InTX:{}", +mode.bits.tsx.abrt, +mode.bits.tsx.intx);
  }
  const int width = mode.bits.exec.csl != 0 ? 64 : mode.bits.exec.csd != 0 ? 32 : 16;
  return fmt::format("MODE.Exec IF:{} {}", bits >> 2 & 1, width);
}

std::string describe_power(const pt_packet& packet, TraceBytes bytes) {
  std::uint64_t raw = 0;
  memcpy(&raw, bytes.data() + 2, std::min(bytes.size() - 2, sizeof(raw)));
  const auto& [hints, extensions] = packet.payload.mwait;
  const auto& entry = packet.payload.pwre;
  const auto& exit = packet.payload.pwrx;
  switch (packet.type) {
    case ppt_mwait:
      return fmt::format("MWAIT {:#x} Hints {:#x} Extensions {:#x}", raw, hints & 0xff,
                         extensions & 3);
    case ppt_pwre:
      return fmt::format("PWRE {:#x} HW:{} CState:{} Sub-CState:{}", raw, raw >> 7 & 1, entry.state,
                         entry.sub_state);
    default:
      return fmt::format("PWRX {:#x} Last CState:{} Deepest CState:{} Wake Reason {:#x}", raw,
                         exit.last, exit.deepest, raw >> 8 & 0xf);
  }
}

std::string describe(const pt_packet& packet, TraceBytes bytes) {
  const auto& payload = packet.payload;
  switch (packet.type) {
    case ppt_pad:
      return "PAD";
    case ppt_psb:
      return "PSB";
    case ppt_psbend:
      return "PSBEND";
    case ppt_stop:
      return "TraceSTOP";
    case ppt_ovf:
      return "OVF";
    case ppt_fup:
      return describe_address("FUP", payload.ip);
    case ppt_tip:
      return describe_address("TIP", payload.ip);
    case ppt_tip_pge:
      return describe_address("TIP.PGE", payload.ip);
    case ppt_tip_pgd:
      return describe_address("TIP.PGD", payload.ip);
    case ppt_tnt_8:
    case ppt_tnt_64:
      return describe_outcomes(payload.tnt);
    case ppt_mode:
      return describe_mode(payload.mode, bytes[1]);
    case ppt_pip:
      return fmt::format("PIP {:#x} (NR={})", payload.pip.cr3 >> 5, +payload.pip.nr);
    case ppt_vmcs:
      return fmt::format("VMCS {:#x}", payload.vmcs.base >> 12);
    case ppt_cbr:
      return fmt::format("CBR {:#x}", payload.cbr.ratio);
    case ppt_tsc:
      return fmt::format("TSC {:#x}", payload.tsc.tsc);
    case ppt_tma:
      return fmt::format("TMA CTC {:#x} FC {:#x}", payload.tma.ctc, payload.tma.fc);
    case ppt_mtc:
      return fmt::format("MTC {:#x}", payload.mtc.ctc);
    case ppt_cyc:
      return fmt::format("CYC {:#x}", payload.cyc.value);
    case ppt_mnt:
      return fmt::format("MNT {:#x}", payload.mnt.payload);
    case ppt_ptw:
      return fmt::format("PTWRITE {:#x} IP:{}", payload.ptw.payload, +payload.ptw.ip);
    case ppt_exstop:
      return fmt::format("EXSTOP IP:{}", +payload.exstop.ip);
    case ppt_mwait:
    case ppt_pwre:
    case ppt_pwrx:
      return describe_power(packet, bytes);
    default:
      return "Bad packet!";
  }
}

}  // namespace

void dump_packets(const Settings& settings, TraceBytes bytes, const TextOutput& write) {
  constexpr std::size_t padded_size = 8;
  constexpr std::size_t longest_packet = 16;
  write(fmt::format(".\n. ... Intel Processor Trace data: size {} bytes\n", bytes.size()));
  if (bytes.empty()) return;
  const auto decoder = decode_packets(settings, bytes);
  for (std::size_t offset = 0; offset < bytes.size();) {
    const auto rest = bytes.subspan(offset);
    pt_packet packet{};
    pt_pkt_sync_set(decoder.get(), offset);
    const bool is_sound = pt_pkt_next(decoder.get(), &packet, sizeof(packet)) > 0;
    std::size_t size = is_sound ? packet.size : 1;
    const auto text = describe(is_sound ? packet : pt_packet{}, rest.first(size));
    // Padding shares the line of the packet before it.
    while (is_sound && size < std::min(padded_size, rest.size()) && rest[size] == 0) ++size;
    write(fmt::format("{} {}\n", x86::hex_columns(offset, rest.first(size), longest_packet), text));
    offset += size;
  }
}

}  // namespace perfhost::pt
