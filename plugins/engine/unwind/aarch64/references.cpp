#include "engine/unwind/aarch64/references.hpp"

#include <cstring>

#include "engine/unwind/aarch64/decoder.hpp"

namespace perfhost::unwind::aarch64 {

void find_references(const CodeImage& image, const CodeImage::Segment& code,
                     std::vector<Reference>& found) {
  std::array<std::uint64_t, 32> pages{};  // What the last adrp put in each register.
  for (std::size_t at = -code.address % 4; at + 4 <= code.bytes.size(); at += 4) {
    std::uint32_t word = 0;
    std::memcpy(&word, code.bytes.data() + at, sizeof(word));
    const std::uint64_t address = code.address + at;
    const auto add = [&](Reference::Kind kind, std::uint64_t target) {
      if (image.is_code(target) ? target % 4 == 0 : image.has(target))
        found.push_back({target, address, kind});
    };
    const bool has_top_bit = word >> 31 != 0;
    if ((word & 0x7c000000) == 0x14000000) {  // b and bl
      add(has_top_bit ? Reference::Kind::call : Reference::Kind::jump,
          decode(image, address).target);
    } else if ((word & 0x1f000000) == 0x10000000) {  // adr and adrp
      const auto instruction = decode(image, address);
      const auto effects = instruction.effects();
      const auto target = static_cast<std::uint64_t>(effects.empty() ? 0 : effects.front().number);
      has_top_bit ? void(pages.at(word & 31) = target) : add(Reference::Kind::pointer, target);
    } else if ((word & 0xffc00000) == 0x91000000 && pages.at(word >> 5 & 31) != 0) {  // add
      add(Reference::Kind::pointer, pages.at(word >> 5 & 31) + (word >> 10 & 0xfff));
      pages.at(word & 31) = 0;
    }
  }
}

}  // namespace perfhost::unwind::aarch64
