#include "latency_text.hpp"

#include <cstdint>

namespace perfhost::script {

std::string describe_cpu_state(std::string_view payload) {
  if (payload.size() < 4) return "     ";
  const auto flags = static_cast<std::uint8_t>(payload[2]);
  const auto depths = static_cast<std::uint8_t>(payload[3]);
  // The letter for neither of two flags, the first, the second or both.
  const auto letter = [flags](unsigned first, unsigned second, std::string_view letters) {
    return letters[((flags & first) != 0 ? 1 : 0) + ((flags & second) != 0 ? 2 : 0)];
  };
  constexpr std::string_view digits = ".123456789abcdef";
  const bool is_nmi = (flags & 0x40) != 0;
  return {letter(0x01, 0x80, ".dbD"), letter(0x04, 0x20, ".npN"),
          letter(0x08, 0x10, is_nmi ? "zZzZ" : ".hsH"), digits[depths & 0xf], digits[depths >> 4]};
}

}  // namespace perfhost::script
