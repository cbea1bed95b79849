#include "packet.hpp"

namespace perfhost::spe {
namespace {

constexpr std::size_t longest_padding = 16;

Packet read_padding(TraceBytes bytes, std::uint8_t size) {
  while (size < std::min(bytes.size(), longest_padding) && bytes[size] == 0) ++size;
  return {.kind = Packet::padding, .size = size};
}

// Addresses and counters have the same header by itself and as the second byte of a long one.
Packet read_indexed_header(std::uint8_t header) {
  const auto index = static_cast<std::uint8_t>(header & 7);
  if ((header & 0xf8) == 0xb0) return {Packet::address, index};
  if ((header & 0xf8) == 0x98) return {Packet::counter, index};
  return {};
}

Packet read_short_header(std::uint8_t header) {
  const auto index = static_cast<std::uint8_t>(header & 3);
  if (header == 0x71) return {Packet::timestamp};
  if ((header & 0xcf) == 0x42) return {Packet::events};
  if ((header & 0xcf) == 0x43) return {Packet::data_source};
  if ((header & 0xfc) == 0x64) return {Packet::context, index};
  if ((header & 0xfc) == 0x48) return {Packet::operation, index};
  return read_indexed_header(header);
}

}  // namespace

Packet Packet::read(TraceBytes bytes) {
  const std::uint8_t first = bytes.front();
  if (first == 0) return read_padding(bytes, 1);
  if (first == 1) return {end};
  const bool is_long = (first & 0xfc) == 0x20;
  if (is_long && bytes.size() == 1) return {cut_short};
  if (is_long && bytes[1] == 0) return read_padding(bytes, 2);  // An early form of it.

  auto packet = is_long ? read_indexed_header(bytes[1]) : read_short_header(first);
  if (packet.kind == damaged) return packet;
  if (is_long) packet.index |= static_cast<std::uint8_t>((first & 3) << 3);
  const std::size_t header_size = is_long ? 2 : 1;
  const std::size_t payload_size = std::size_t{1} << (bytes[header_size - 1] >> 4 & 3);
  if (bytes.size() < header_size + payload_size) return {cut_short};
  for (std::size_t byte = 0; byte < payload_size; ++byte)
    packet.payload |= std::uint64_t{bytes[header_size + byte]} << (8 * byte);
  packet.size = static_cast<std::uint8_t>(header_size + payload_size);
  return packet;
}

}  // namespace perfhost::spe
