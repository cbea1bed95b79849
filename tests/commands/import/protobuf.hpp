// Writes protocol buffers from the wire format's description, sharing no code with the product.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::test::protobuf {

inline std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

inline std::string number(std::uint64_t field, std::uint64_t value) {
  return varint(field * 8) + varint(value);
}

inline std::string nested(std::uint64_t field, const std::string& bytes) {
  return varint(field * 8 + 2) + varint(bytes.size()) + bytes;
}

inline std::string packed(std::uint64_t field, const std::vector<std::uint64_t>& values) {
  std::string bytes;
  for (const std::uint64_t value : values) bytes += varint(value);
  return nested(field, bytes);
}

}  // namespace perfhost::test::protobuf
