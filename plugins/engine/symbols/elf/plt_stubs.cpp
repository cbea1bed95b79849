#include "engine/symbols/elf/plt_stubs.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>

namespace perfhost::symbols {
namespace {

std::uint32_t little_word(std::string_view code, std::size_t offset) {
  return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(&code[offset]));
}

// Before its jump a stub may have `endbr`, mold's `mov` of its number, and the prefix `bnd`.
std::size_t offset_of_jump(std::string_view stub) {
  std::size_t at = 0;
  const auto skip = [&](std::string_view start, std::size_t size) {
    if (stub.substr(at).starts_with(start)) at = std::min(at + size, stub.size());
  };
  skip("\xf3\x0f\x1e", 4);
  skip("\x41\xbb", 6);
  skip("\xb9", 5);
  skip("\xf2", 1);
  return at;
}

std::optional<PltStub> decode_x86_stub(std::uint16_t machine, Region code) {
  constexpr std::size_t jump_size = 6;
  const std::size_t at = offset_of_jump(code.bytes);
  const std::size_t end = at + jump_size;
  const auto jump = code.bytes.substr(at);
  const bool is_from_got = machine == EM_386 && jump.starts_with("\xff\xa3");
  if (jump.size() < jump_size || (!is_from_got && !jump.starts_with("\xff\x25")))
    return std::nullopt;
  // A short one ends in padding, where a long one goes on to push its number.
  const auto rest = code.bytes.substr(end);
  const bool is_short = end <= 8 && !rest.starts_with('\x68');
  const std::uint32_t operand = little_word(jump, 2);
  const auto distance = static_cast<std::uint64_t>(static_cast<std::int32_t>(operand));
  const std::uint64_t slot = machine == EM_X86_64 ? code.address + end + distance
                             : is_from_got        ? distance
                                                  : operand;
  const std::size_t size = std::min<std::size_t>(is_short ? 8 : 16, code.bytes.size());
  return PltStub{code.address, static_cast<std::uint32_t>(size), slot, is_from_got};
}

void decode_x86_stubs(std::uint16_t machine, Region code, std::vector<PltStub>& stubs) {
  constexpr std::size_t alignment = 8;
  for (std::size_t offset = -code.address % alignment; offset < code.bytes.size();) {
    const auto stub = decode_x86_stub(machine, {code.address + offset, code.bytes.substr(offset)});
    if (stub) stubs.push_back(*stub);
    offset += stub ? stub->size : alignment;
  }
}

// Each loads its slot with `adrp x16` and `ldr x17, [x16, #OFFSET]`, and soon jumps there. With
// branch protection it may start with `bti c`, and authenticate the address.
void decode_aarch64_stubs(Region code, std::vector<PltStub>& stubs) {
  constexpr std::uint32_t landing_pad = 0xd503245f;
  constexpr std::uint32_t jump = 0xd61f0220;  // br x17
  constexpr std::size_t farthest_jump = 16;
  const auto word = [&](std::size_t offset) {
    return offset + 4 <= code.bytes.size() ? little_word(code.bytes, offset) : 0;
  };
  for (std::size_t offset = 0; offset < code.bytes.size(); offset += 4) {
    const std::uint32_t page = word(offset);
    const std::uint32_t load = word(offset + 4);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) continue;
    std::size_t last = offset + 8;
    while (last < offset + farthest_jump && word(last) != jump) last += 4;
    if (word(last) != jump) continue;
    const std::size_t first = offset != 0 && word(offset - 4) == landing_pad ? offset - 4 : offset;
    const std::uint32_t pages = (page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3);
    const auto distance = std::int64_t{static_cast<std::int32_t>(pages << 11)} * 2;
    stubs.push_back({code.address + first, static_cast<std::uint32_t>(last + 4 - first),
                     ((code.address + offset) & ~std::uint64_t{0xfff}) +
                         static_cast<std::uint64_t>(distance) +
                         std::uint64_t{load >> 10 & 0xfff} * 8});
  }
}

}  // namespace

bool can_decode_stubs(std::uint16_t machine) {
  return machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64;
}

void decode_stubs(std::uint16_t machine, Region code, std::vector<PltStub>& stubs) {
  if (machine == EM_AARCH64) decode_aarch64_stubs(code, stubs);
  if (machine == EM_X86_64 || machine == EM_386) decode_x86_stubs(machine, code, stubs);
}

}  // namespace perfhost::symbols
