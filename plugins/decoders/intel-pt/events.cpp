#include "events.hpp"

#include <fmt/format.h>

namespace perfhost::pt {
namespace {

struct [[gnu::packed]] Payload {
  std::uint32_t flags;
  std::uint64_t value;
};

// The bytes as text, if they are that and then zeros.
std::string as_letters(std::uint64_t value) {
  std::string letters;
  for (; value != 0; value >>= 8) {
    const auto letter = static_cast<char>(value);
    if (letter < ' ' || letter > '~') return {};
    letters += letter;
  }
  return letters;
}

std::string describe_ratio(std::uint32_t flags, std::uint64_t kilohertz) {
  const std::uint32_t ratio = flags & 0xff;
  const std::uint32_t nominal = flags >> 16 & 0xff;
  auto text = fmt::format(" cbr: {:2} freq: {:4} MHz ", ratio, (kilohertz + 500) / 1000);
  if (nominal != 0) text += fmt::format("({:3}%) ", (5 + 1000 * ratio / nominal) / 10);
  return text;
}

std::string hexadecimal(std::uint64_t value) {
  return value != 0 ? fmt::format("{:#x}", value) : "0";
}

std::string describe(std::uint32_t event, std::uint32_t flags, std::uint64_t value) {
  const auto nibble = [value](int number) { return value >> (4 * number) & 0xf; };
  switch (event) {
    case ptwrite:
      return fmt::format(" IP: {} payload: {} {} ", flags & 1, hexadecimal(value),
                         as_letters(value));
    case cbr:
      return describe_ratio(flags, value & UINT32_MAX);
    case psb:
      return " psb offs: " + hexadecimal(value);
    case mwait:
      return fmt::format(" hints: {} extensions: {} ", hexadecimal(value & 0xff),
                         hexadecimal(value >> 32 & 3));
    case pwre:
      return fmt::format(" hw: {} cstate: {} sub-cstate: {} ", value >> 7 & 1, nibble(3),
                         nibble(2));
    case exstop:
      return fmt::format(" IP: {} ", flags & 1);
    default:
      return fmt::format(" deepest cstate: {} last cstate: {} wake reason: {} ", nibble(0),
                         nibble(1), hexadecimal(nibble(2)));
  }
}

}  // namespace

perfhost_step make_sample(const TracePiece& piece, EventIndex event, std::uint64_t ip,
                          std::uint32_t flags, std::uint64_t value) {
  const Payload payload{flags, value};
  return piece.sample(event, ip, {reinterpret_cast<const char*>(&payload), sizeof(payload)});
}

std::string describe_payload(std::uint32_t event, std::string_view payload) {
  Payload fields{};
  payload.copy(reinterpret_cast<char*>(&fields), sizeof(fields));
  return fmt::format("{:34}", describe(event, fields.flags, fields.value));
}

}  // namespace perfhost::pt
