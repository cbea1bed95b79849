#include "engine/unwind/aarch64/decoder.hpp"

namespace perfhost::unwind::aarch64 {
namespace {

using Kind = Effect::Kind;

class Translation {
 public:
  Translation(const CodeImage& image, std::uint64_t address, std::uint32_t word)
      : image_(image), address_(address), word_(word) {}

  Instruction run() {
    result_.length = 4;
    result_.flow = Flow::next;
    if (is(0x1c000000, 0x10000000)) {
      translate_immediate();
    } else if (is(0x1c000000, 0x14000000)) {
      translate_flow();
    } else if (is(0x0a000000, 0x08000000)) {
      translate_memory();
    } else if (is(0x0e000000, 0x0a000000)) {
      translate_registers();
    } else if (is(0xffff0000, 0)) {
      result_.flow = Flow::trap;
    } else {
      translate_vectors();
    }
    return result_;
  }

 private:
  bool is(std::uint32_t mask, std::uint32_t value) const { return (word_ & mask) == value; }
  bool bit(unsigned at) const { return bits(at, 1) != 0; }
  std::uint32_t bits(unsigned from, unsigned count) const {
    return word_ >> from & ((1U << count) - 1);
  }
  std::int64_t signed_bits(unsigned from, unsigned count) const {
    return static_cast<std::int32_t>(word_ << (32 - from - count)) >> (32 - count);
  }
  bool is_wide() const { return bit(31); }

  // Number 31 is the stack pointer in some fields, and zero in the others.
  std::uint8_t or_stack(unsigned at) const { return static_cast<std::uint8_t>(bits(at, 5)); }
  std::uint8_t or_zero(unsigned at) const {
    return bits(at, 5) == 31 ? zero_register : or_stack(at);
  }
  std::uint8_t or_scratch(unsigned at) const {
    return bits(at, 5) == 31 ? scratch_register : or_stack(at);
  }

  void clobber(std::uint8_t number) { result_.clobbered |= std::uint64_t{1} << number; }

  void translate_immediate() {
    const auto shift = static_cast<std::uint8_t>(16 * bits(21, 2));
    if (is(0x1f000000, 0x10000000)) {  // adr and adrp
      const std::int64_t distance = signed_bits(5, 19) * 4 + bits(29, 2);
      const std::uint64_t to =
          is_wide() ? (address_ & ~0xfffULL) + distance * 4096 : address_ + distance;
      result_.add({Kind::copy, or_scratch(0), zero_register, static_cast<std::int64_t>(to)});
    } else if (is(0x1f800000, 0x11000000)) {  // add and sub
      const std::int64_t number = std::int64_t{bits(10, 12)} << (bit(22) ? 12 : 0);
      const auto target = bit(29) ? or_scratch(0) : or_stack(0);
      if (bit(29) && bit(30)) result_.compared_number = number;
      result_.add({Kind::copy, target, is_wide() ? or_stack(5) : unknown_register,
                   bit(30) ? -number : number});
    } else if (is(0x7f800000, 0x52800000)) {  // movz
      const auto number = static_cast<std::int64_t>(std::uint64_t{bits(5, 16)} << shift);
      result_.add({Kind::copy, or_scratch(0), zero_register, number});
    } else if (is(0x7f800000, 0x72800000)) {  // movk
      result_.add(
          {.kind = Kind::insert, .target = or_scratch(0), .number = bits(5, 16), .shift = shift});
    } else {
      const bool is_logical = is(0x1f800000, 0x12000000) && bits(29, 2) != 3;
      clobber(is_logical ? or_stack(0) : or_scratch(0));
    }
  }

  void translate_registers() {
    const auto kind = bit(30) ? Kind::subtract : Kind::add;
    if (is(0xffe0ffe0, 0xaa0003e0)) {  // mov
      result_.add({Kind::copy, or_scratch(0), or_zero(16)});
    } else if (is(0xffe0ffff, 0xeb2063ff)) {  // cmp sp, REG
      result_.compared_with_stack = or_zero(16);
    } else if (is(0xbfe00000, 0x8b200000)) {  // add and sub, of an extended register
      result_.add({.kind = kind,
                   .target = or_stack(0),
                   .source = or_stack(5),
                   .second = or_zero(16),
                   .shift = static_cast<std::uint8_t>(bits(10, 3)),
                   .is_signed = bit(15)});
    } else if (is(0xbfe00000, 0x8b000000)) {  // And of a shifted one.
      result_.add({.kind = kind,
                   .target = or_scratch(0),
                   .source = or_zero(5),
                   .second = or_zero(16),
                   .shift = static_cast<std::uint8_t>(bits(10, 6))});
    } else if (!is(0x1fe00000, 0x1a400000) && !is(0xffffc01f, 0xdac1001e)) {
      // A conditional compare writes nothing, and a signature leaves the return address what it is.
      clobber(is(0x3f200000, 0x0b200000) ? or_stack(0) : or_scratch(0));
    }
  }

  void translate_vectors() {
    const bool converts = is(0x5f20fc00, 0x1e200000) && bits(17, 2) != 1 && bits(16, 3) != 7;
    const bool extracts = is(0xbfe0ec00, 0x0e002c00);
    if (converts || extracts) clobber(or_scratch(0));
    if (is(0xffa0f800, 0x04205000)) clobber(or_stack(0));  // addvl and addpl
  }

  void go_to(Flow flow, std::int64_t instructions) {
    result_.flow = flow;
    result_.target = address_ + static_cast<std::uint64_t>(instructions * 4);
  }

  void translate_flow() {
    if (is(0x7c000000, 0x14000000)) {  // b and bl
      go_to(is_wide() ? Flow::call : Flow::jump, signed_bits(0, 26));
    } else if (is(0xff000000, 0x54000000)) {  // b.cond
      go_to(Flow::branch, signed_bits(5, 19));
      if (bits(1, 3) == 0) result_.condition = bit(0) ? Condition::not_equal : Condition::equal;
    } else if (is(0x7e000000, 0x34000000)) {  // cbz and cbnz
      go_to(Flow::branch, signed_bits(5, 19));
      result_.condition = bit(24) ? Condition::not_equal : Condition::equal;
    } else if (is(0x7e000000, 0x36000000)) {  // tbz and tbnz
      go_to(Flow::branch, signed_bits(5, 14));
    } else if (is(0xfe000000, 0xd6000000)) {
      translate_indirect();
    } else if (is(0xffe0001f, 0xd4000001)) {  // svc
      result_.flow = Flow::system_call;
      clobber(0);
    } else if (!is(0xffc00000, 0xd5000000)) {
      result_.flow = Flow::trap;
    } else if (word_ == 0xd503201f) {
      result_.flow = Flow::padding;
    } else if (bit(21)) {  // mrs
      clobber(or_scratch(0));
    }
    result_.is_call = result_.flow == Flow::call;
  }

  void translate_indirect() {
    constexpr std::array flows = {Flow::jump, Flow::call, Flow::ret};
    if (bits(21, 3) >= flows.size()) {
      result_.flow = Flow::trap;
      return;
    }
    result_.flow = flows.at(bits(21, 3));
    if (result_.flow == Flow::ret && bit(11)) return;  // retaa and retab
    result_.target_register = or_zero(5);
    if (result_.flow == Flow::jump && ends_stub()) result_.flow = Flow::stub_jump;
  }

  // Stubs and veneers end by adding the low bits of an address to x16. The header of a PLT has
  // pushed a pair by then.
  bool ends_stub() {
    const auto before = [&](std::uint64_t count) {
      return image_.number_at(address_ - 4 * count, 4).value_or(0);
    };
    const std::uint64_t checks = (before(1) & ~0x40ULL) == 0xd503219f ? 1 : 0;  // autia1716
    if ((bits(5, 5) | 1) != 17 || (before(checks + 1) & 0xffc003ff) != 0x91000210) return false;
    if (before(checks + 4) == 0xa9bf7bf0) result_.popped = 16;
    return true;
  }

  void translate_memory() {
    if (is(0x3a000000, 0x28000000)) return translate_pair();
    if (is(0x3a000000, 0x38000000)) return translate_single();
    if (is(0xbe800000, 0x0c800000)) return clobber(or_stack(5));  // Vectors, and the base moves on.
    if (bit(26)) return;
    if (is(0x3f000000, 0x08000000) && !bit(22)) {  // An exclusive store gives its status.
      clobber(or_scratch(16));
    } else {
      clobber(or_scratch(0));
    }
  }

  void transfer(unsigned field, std::int64_t offset, bool is_load, bool is_word) {
    if (!is_load) {
      result_.add({Kind::store, or_stack(5), is_word ? or_zero(field) : unknown_register, offset});
    } else if (is_word) {
      result_.add({Kind::load, or_scratch(field), or_stack(5), offset});
    } else if (!bit(26)) {
      clobber(or_scratch(field));
    }
  }

  void translate_pair() {
    const bool is_word = !bit(26) && bits(30, 2) == 2;
    const std::int64_t size = bit(26) ? 4 << bits(30, 2) : is_wide() ? 8 : 4;
    const std::int64_t distance = signed_bits(15, 7) * size;
    const std::int64_t offset = bits(23, 2) == 1 ? 0 : distance;
    // The first register may be the base.
    const bool second_goes_first = or_stack(0) == or_stack(5);
    if (second_goes_first) transfer(10, offset + size, bit(22), is_word);
    transfer(0, offset, bit(22), is_word);
    if (!second_goes_first) transfer(10, offset + size, bit(22), is_word);
    if (bit(23)) result_.add({Kind::copy, or_stack(5), or_stack(5), distance});
  }

  void translate_single() {
    const bool is_load = bit(26) ? bit(22) : bits(22, 2) != 0;
    const bool is_word = !bit(26) && bits(30, 2) == 3;
    if (is_word && bits(22, 2) == 2) return;  // A prefetch.
    if (bit(24))
      return transfer(0, std::int64_t{bits(10, 12)} << (bit(26) && bit(23) ? 4 : bits(30, 2)),
                      is_load, is_word);
    if (!bit(21)) {
      transfer(0, bits(10, 2) == 1 ? 0 : signed_bits(12, 9), is_load, is_word);
      if (bit(10)) result_.add({Kind::copy, or_stack(5), or_stack(5), signed_bits(12, 9)});
    } else if (bits(10, 2) != 2) {  // An atomic operation.
      clobber(or_scratch(0));
    } else if (is_load && !bit(26)) {
      result_.add({.kind = Kind::load_entry,
                   .target = or_scratch(0),
                   .source = or_stack(5),
                   .size = static_cast<std::uint8_t>(1U << bits(30, 2)),
                   .is_signed = bit(23)});
    }
  }

  const CodeImage& image_;
  std::uint64_t address_;
  std::uint32_t word_;
  Instruction result_;
};

}  // namespace

Instruction decode(const CodeImage& image, std::uint64_t address) {
  if (address % 4 != 0 || image.code_at(address).size() < 4) return {};
  const auto word = static_cast<std::uint32_t>(image.number_at(address, 4).value_or(0));
  return Translation(image, address, word).run();
}

}  // namespace perfhost::unwind::aarch64
