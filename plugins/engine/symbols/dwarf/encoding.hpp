// DWARF's numbers and strings. Each throws MalformedData at the end of the bytes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "abi/bytes.hpp"

namespace perfhost::symbols {

inline std::uint8_t read_byte(kernel::ByteReader& reader) {
  return static_cast<std::uint8_t>(reader.bytes(1).front());
}

// A signed number comes in two's complement.
inline std::uint64_t read_leb128(kernel::ByteReader& reader, bool is_signed = false) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;;) {
    const std::uint8_t byte = read_byte(reader);
    if (shift < 64) value |= std::uint64_t{byte & 0x7fU} << shift;
    shift = std::min(shift + 7, 64U);
    if ((byte & 0x80) != 0) continue;
    return is_signed && (byte & 0x40) != 0 && shift < 64 ? value | UINT64_MAX << shift : value;
  }
}

inline std::uint64_t read_word(kernel::ByteReader& reader, bool is_wide) {
  return is_wide ? reader.u64() : reader.u32();
}

inline std::string_view read_c_string(kernel::ByteReader& reader) {
  const auto text = reader.bytes(reader.rest().find('\0'));
  reader.bytes(1);
  return text;
}

}  // namespace perfhost::symbols
