#include "engine/unwind/x86/references.hpp"

#include <cstring>

namespace perfhost::unwind::x86 {

namespace {

bool is_table_opcode(unsigned byte) { return byte == 0xff || byte == 0x8b || byte == 0x03; }

}  // namespace

void find_references(const CodeImage& image, const CodeImage::Segment& code, bool is_64_bit,
                     std::vector<Reference>& found) {
  using Kind = Reference::Kind;
  const std::uint64_t mask = is_64_bit ? UINT64_MAX : UINT32_MAX;
  const auto* bytes = reinterpret_cast<const unsigned char*>(code.bytes.data());
  // Each form ends in a number of 32 bits, which is at `at`.
  for (std::size_t at = 1; at + 4 <= code.bytes.size(); ++at) {
    const auto before = [&](std::size_t count) { return count <= at ? bytes[at - count] : 0U; };
    const auto add = [&](Kind kind, std::uint64_t base, std::size_t opcode_length) {
      std::int32_t number = 0;
      std::memcpy(&number, bytes + at, sizeof(number));
      const std::uint64_t target = (base + static_cast<std::uint64_t>(number)) & mask;
      if (kind == Kind::pointer ? image.has(target) : image.is_code(target))
        found.push_back({target, code.address + at - opcode_length, kind});
    };
    const std::uint64_t end = code.address + at + 4;
    const unsigned last = before(1);
    if (last == 0xe8) {
      add(Kind::call, end, before(2) == 0x67 ? 2 : 1);  // A linker pads a call that it made direct.
    } else if (last == 0xe9) {
      add(Kind::jump, end, 1);
    } else if (before(2) == 0x0f && (last & 0xf0) == 0x80) {
      add(Kind::jump, end, 2);
    } else if (before(2) == 0x8d && (last & 0xc7) == 0x05 && is_64_bit) {
      add(Kind::pointer, end, 3);
    } else if (before(2) == 0x8d && (last & 0xc0) == 0x80 && !is_64_bit) {
      add(Kind::pointer, image.offset_table(), 2);
    } else if ((before(2) & 7) == 4 && last >= 0x80 && is_table_opcode(before(3))) {
      // An index times four or eight, and a table's address or its distance from the offset table.
      if ((before(2) & 0xc0) == 0 && (last & 7) == 5) add(Kind::pointer, 0, 3);
      if ((before(2) & 0xc0) == 0x80 && !is_64_bit) add(Kind::pointer, image.offset_table(), 3);
    } else if (before(2) == 0xc7 && (last & 0xf8) == 0xc0) {
      add(Kind::pointer, 0, is_64_bit ? 3 : 2);
    } else if ((last & 0xf8) == 0xb8 || last == 0x68) {
      add(Kind::pointer, 0, is_64_bit && before(2) == 0x41 ? 2 : 1);
    }
  }
}

}  // namespace perfhost::unwind::x86
