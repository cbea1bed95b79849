#include "packet_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "packet.hpp"

namespace perfhost::spe {
namespace {

// The names of the bits that are set, from the lowest. Some bits have none.
std::string name_bits(std::uint64_t bits, std::initializer_list<std::string_view> names) {
  std::string text;
  for (const auto name : names) {
    if ((bits & 1) != 0 && !name.empty()) text.append(" ").append(name);
    bits >>= 1;
  }
  return text;
}

std::string describe_events(std::uint64_t bits) {
  return "EV" +
         name_bits(bits, {"EXCEPTION-GEN", "RETIRED", "L1D-ACCESS", "L1D-REFILL", "TLB-ACCESS",
                          "TLB-REFILL", "NOT-TAKEN", "MISPRED", "LLC-ACCESS", "LLC-REFILL",
                          "REMOTE-ACCESS", "ALIGNMENT"}) +
         name_bits(bits >> 17, {"SVE-PARTIAL-PRED", "SVE-EMPTY-PRED"});
}

std::string describe_vector(std::uint64_t bits) {
  return fmt::format(" EVLEN {}", 32 << (bits >> 4 & 7));
}

std::string_view describe_registers(std::uint64_t bits) {
  constexpr auto kinds =
      std::to_array<std::pair<std::uint64_t, std::string_view>>({{0x00, " GP-REG"},
                                                                 {0x04, " SIMD-FP"},
                                                                 {0x10, " UNSPEC-REG"},
                                                                 {0x14, " MTE-TAG"},
                                                                 {0x20, " MEMCPY"},
                                                                 {0x30, " NV-SYSREG"}});
  for (const auto& [code, name] : kinds) {
    if ((bits & 0xfe) == code) return name;
  }
  return bits == 0x25 ? " MEMSET" : "";
}

std::string describe_access(std::uint64_t bits) {
  std::string text = (bits & 1) != 0 ? "ST" : "LD";
  if ((bits & 0xe2) == 0x02) return text + name_bits(bits >> 2, {"AT", "EXCL", "AR"});
  if ((bits & 0x0a) != 0x08) return text.append(describe_registers(bits));
  return text + describe_vector(bits) + name_bits(bits >> 2, {"PRED", "", "", "", "", "SG"});
}

std::string describe_operation(const Packet& packet) {
  const std::uint64_t bits = packet.payload;
  switch (packet.index) {
    case other_operation:
      if ((bits & 0x89) == 0x08)
        return "SVE-OTHER" + describe_vector(bits) + name_bits(bits >> 1, {"FP", "PRED"});
      return (bits & 1) != 0 ? "OTHER COND-SELECT" : "OTHER INSN-OTHER";
    case load_or_store:
      return describe_access(bits);
    case branch_or_return:
      return "B" + name_bits(bits, {"COND", "IND"});
    default:
      return fmt::format("OP-TYPE {:#x} ({})", bits, packet.index);
  }
}

std::string describe_address(const Packet& packet) {
  const std::uint64_t top = packet.payload >> 56;
  const auto code = [&](std::string_view name) {
    return fmt::format("{} {:#x} el{} ns={}", name, packet.low_bytes(), top >> 5 & 3, top >> 7);
  };
  switch (packet.index) {
    case instruction_address:
      return code("PC");
    case branch_target:
      return code("TGT");
    case previous_target:
      return code("PBT");
    case data_address:
      return fmt::format("VA {:#x}", packet.payload);
    case physical_address:
      return fmt::format("PA {:#x} ns={} ch={} pat={:x}", packet.low_bytes(), top >> 7,
                         top >> 6 & 1, top & 0xf);
    default:
      return fmt::format("ADDR {:#x} ({})", packet.payload, packet.index);
  }
}

std::string describe(const Packet& packet) {
  constexpr std::array<std::string_view, 3> counters = {"TOT", "ISSUE", "XLAT"};
  switch (packet.kind) {
    case Packet::padding:
      return "PAD";
    case Packet::end:
      return "END";
    case Packet::timestamp:
      return fmt::format("TS {}", packet.payload);
    case Packet::events:
      return describe_events(packet.payload);
    case Packet::data_source:
      return fmt::format("DATA-SOURCE {}", packet.payload);
    case Packet::context:
      return fmt::format("CONTEXT {:#x} el{}", packet.payload, packet.index + 1);
    case Packet::operation:
      return describe_operation(packet);
    case Packet::address:
      return describe_address(packet);
    case Packet::counter:
      return fmt::format("LAT {} {}", packet.payload,
                         packet.index < counters.size() ? counters.at(packet.index) : "");
    default:
      return "Bad packet!";
  }
}

}  // namespace

void dump_packets(TraceBytes bytes, const TextOutput& write) {
  constexpr std::size_t columns = 16;
  write(fmt::format(".\n. ... ARM SPE data: size {:#x} bytes\n", bytes.size()));
  for (std::size_t offset = 0; offset < bytes.size();) {
    const auto packet = Packet::read(bytes.subspan(offset));
    write(fmt::format(".  {:08x}:  {:02x}{:{}} {}\n", offset,
                      fmt::join(bytes.subspan(offset, packet.size), " "), "",
                      3 * (columns - packet.size), describe(packet)));
    offset += packet.size;
  }
}

}  // namespace perfhost::spe
