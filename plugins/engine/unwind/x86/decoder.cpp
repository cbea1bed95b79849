#include "engine/unwind/x86/decoder.hpp"

#include "engine/unwind/zydis.hpp"

namespace perfhost::unwind::x86 {
namespace {

using namespace std::string_view_literals;
using Kind = Effect::Kind;
using Operand = ZydisDecodedOperand;

// The number that instructions have for the general register which this is a part of.
std::optional<unsigned> encoding_of(ZydisRegister name) {
  for (const auto first : {ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_EAX, ZYDIS_REGISTER_AX}) {
    if (name >= first && name < first + 16) return name - first;
  }
  if (name < ZYDIS_REGISTER_AL || name > ZYDIS_REGISTER_R15B) return std::nullopt;
  return name < ZYDIS_REGISTER_AH ? name - ZYDIS_REGISTER_AL : name - ZYDIS_REGISTER_AH;
}

class Translation {
 public:
  Translation(const CodeImage& image, std::uint64_t address, const ZydisInstruction& decoded,
              bool is_64_bit)
      : image_(image),
        address_(address),
        info_(decoded.info),
        operands_(decoded.operands.data(), decoded.info.operand_count),
        first_(decoded.operands[0]),
        second_(decoded.operands[1]),
        word_(is_64_bit ? 8 : 4),
        stack_(is_64_bit ? 7 : 4),
        frame_(is_64_bit ? 6 : 5) {}

  Instruction run() {
    result_.length = info_.length;
    result_.flow = Flow::next;
    if (!translate_flow() && !translate_stack() && !translate_data()) clobber_what_it_writes();
    return result_;
  }

 private:
  struct Place {
    std::uint8_t base;
    std::int64_t offset;
  };

  std::uint64_t end() const { return address_ + info_.length; }

  std::uint8_t number_of(ZydisRegister name) const {
    constexpr std::array<std::uint8_t, 8> wide = {0, 2, 1, 3, 7, 6, 4, 5};
    const auto encoding = encoding_of(name);
    if (!encoding) return unknown_register;
    return word_ == 8 && *encoding < 8 ? wide.at(*encoding) : static_cast<std::uint8_t>(*encoding);
  }

  bool is_register(const Operand& operand) const {
    return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && encoding_of(operand.reg.value);
  }
  bool is_word(const Operand& operand) const { return operand.size == 8 * word_; }
  bool is_word_register(const Operand& operand) const {
    return is_register(operand) && is_word(operand);
  }
  static bool is_memory(const Operand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_MEMORY;
  }
  static bool is_number(const Operand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
  }
  static bool is_indexed(const Operand& operand) {
    return operand.mem.index != ZYDIS_REGISTER_NONE;
  }

  // Without the index.
  Place place_of(const Operand& operand) const {
    const auto& memory = operand.mem;
    if (memory.segment == ZYDIS_REGISTER_FS || memory.segment == ZYDIS_REGISTER_GS)
      return {unknown_register, 0};
    if (memory.base == ZYDIS_REGISTER_RIP)
      return {zero_register, static_cast<std::int64_t>(end() + memory.disp.value)};
    return {memory.base == ZYDIS_REGISTER_NONE ? zero_register : number_of(memory.base),
            memory.disp.value};
  }

  void read_into(std::uint8_t target, const Operand& operand) {
    if (is_number(operand))
      return result_.add({Kind::copy, target, zero_register, operand.imm.value.s});
    if (is_word_register(operand))
      return result_.add({Kind::copy, target, number_of(operand.reg.value)});
    if (is_memory(operand)) {
      const auto [base, offset] = place_of(operand);
      if (!is_indexed(operand) && is_word(operand))
        return result_.add({Kind::load, target, base, offset});
      if (is_indexed(operand) && operand.mem.scale * 8 == operand.size && operand.size >= 32) {
        return result_.add({.kind = Kind::load_entry,
                            .target = target,
                            .source = base,
                            .number = offset,
                            .size = operand.mem.scale,
                            .is_signed = true});
      }
    }
    result_.add({Kind::copy, target, unknown_register});
  }

  void store_to(const Operand& operand, std::uint8_t source) {
    const auto [base, offset] = place_of(operand);
    if (!is_indexed(operand)) result_.add({Kind::store, base, source, offset});
  }

  void push(std::uint8_t source) {
    result_.add({Kind::store, stack_, source, -word_});
    result_.add({Kind::copy, stack_, stack_, -word_});
  }

  void pop(std::uint8_t target) {
    result_.add({Kind::load, target, stack_});
    if (target != stack_) result_.add({Kind::copy, stack_, stack_, word_});
  }

  void set_target() {
    if (is_number(first_)) {
      result_.target = (end() + first_.imm.value.u) & (word_ == 8 ? UINT64_MAX : UINT32_MAX);
    } else {
      read_into(scratch_register, first_);
      result_.target_register = scratch_register;
    }
  }

  // 32-bit code learns its address from a call to the next instruction, or to `mov (%esp), REG;
  // ret`.
  void translate_call() {
    set_target();
    result_.is_call = true;
    const auto callee = result_.target_register ? "" : image_.code_at(result_.target).substr(0, 4);
    const auto here = static_cast<std::int64_t>(end());
    if (word_ == 4 && callee.size() == 4 && callee[0] == '\x8b' && (callee[1] & 0xc7) == 4 &&
        callee.ends_with("\x24\xc3")) {
      result_.add({Kind::copy, static_cast<std::uint8_t>(callee[1] >> 3), zero_register, here});
    } else if (result_.target == end() && !callee.empty() && (callee[0] & 0xf8) == 0x58) {
      result_.add({Kind::copy, scratch_register, zero_register, here});
      push(scratch_register);
    } else {
      result_.flow = Flow::call;
    }
  }

  // The header of a PLT pushes one slot of the offset table and jumps through the next.
  bool jumps_to_resolver() const {
    const auto before = image_.code_before(address_, 6);
    if (word_ == 4 && before.ends_with("\xff\x31") &&
        image_.code_at(address_).starts_with("\xff\x61\x04"))
      return true;
    if (!before.starts_with("\xff\x35") && !before.starts_with("\xff\xb3")) return false;
    const auto pushed = static_cast<std::int32_t>(image_.number_at(address_ - 4, 4).value_or(0));
    const std::uint64_t slot = (word_ == 8 ? address_ : 0) + static_cast<std::uint64_t>(pushed);
    return slot + word_ == static_cast<std::uint64_t>(place_of(first_).offset);
  }

  void translate_jump() {
    result_.flow = Flow::jump;
    if (!is_memory(first_) || is_indexed(first_)) return set_target();
    auto [base, offset] = place_of(first_);
    // A 32-bit PLT has the offset table in ebx.
    if (word_ == 4 && image_.code_at(address_).starts_with("\xff\xa3")) {
      base = zero_register;
      offset += static_cast<std::int64_t>(image_.offset_table());
    }
    result_.add({Kind::load, scratch_register, base, offset});
    result_.target_register = scratch_register;
    if (jumps_to_resolver()) result_.popped = static_cast<std::uint16_t>(2 * word_);
    if (base == zero_register || result_.popped != 0) result_.flow = Flow::stub_jump;
  }

  void translate_system_call() {
    result_.flow = Flow::system_call;
    result_.clobbered = word_ == 8 ? 1U | 1U << 2 | 1U << 11 : 1U;  // rax, rcx and r11.
  }

  bool translate_flow() {
    const bool is_far = info_.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    switch (is_far ? ZYDIS_MNEMONIC_UD2 : info_.mnemonic) {
      case ZYDIS_MNEMONIC_CALL:
        translate_call();
        return true;
      case ZYDIS_MNEMONIC_JMP:
        translate_jump();
        return true;
      case ZYDIS_MNEMONIC_RET:
        result_.flow = Flow::ret;
        if (is_number(first_)) result_.popped = static_cast<std::uint16_t>(first_.imm.value.u);
        return true;
      case ZYDIS_MNEMONIC_NOP:
        result_.flow = Flow::padding;
        return true;
      case ZYDIS_MNEMONIC_INT:
        if (first_.imm.value.u != 0x80) break;
        [[fallthrough]];
      case ZYDIS_MNEMONIC_SYSCALL:
      case ZYDIS_MNEMONIC_SYSENTER:
        translate_system_call();
        return true;
      case ZYDIS_MNEMONIC_HLT:
      case ZYDIS_MNEMONIC_INT1:
      case ZYDIS_MNEMONIC_INT3:
      case ZYDIS_MNEMONIC_IRETD:
      case ZYDIS_MNEMONIC_IRETQ:
      case ZYDIS_MNEMONIC_UD0:
      case ZYDIS_MNEMONIC_UD1:
      case ZYDIS_MNEMONIC_UD2:
        break;
      default:
        return translate_branch();
    }
    result_.flow = Flow::trap;
    return true;
  }

  bool translate_branch() {
    if (info_.meta.category != ZYDIS_CATEGORY_COND_BR || operands_.empty() || !is_number(first_))
      return false;
    result_.flow = Flow::branch;
    set_target();
    if (info_.mnemonic == ZYDIS_MNEMONIC_JZ) result_.condition = Condition::equal;
    if (info_.mnemonic == ZYDIS_MNEMONIC_JNZ) result_.condition = Condition::not_equal;
    return false;  // Some of them count in a register.
  }

  bool translate_stack() {
    if (info_.operand_width != 8 * word_) return false;
    switch (info_.mnemonic) {
      case ZYDIS_MNEMONIC_PUSH:
        read_into(scratch_register, first_);
        push(scratch_register);
        return true;
      case ZYDIS_MNEMONIC_PUSHFD:
      case ZYDIS_MNEMONIC_PUSHFQ:
        push(unknown_register);
        return true;
      case ZYDIS_MNEMONIC_POP:
        pop(is_register(first_) ? number_of(first_.reg.value) : scratch_register);
        return true;
      case ZYDIS_MNEMONIC_POPFD:
      case ZYDIS_MNEMONIC_POPFQ:
        pop(scratch_register);
        return true;
      case ZYDIS_MNEMONIC_LEAVE:
        result_.add({Kind::copy, stack_, frame_});
        pop(frame_);
        return true;
      default:
        return false;
    }
  }

  bool translate_data() {
    if (info_.operand_count_visible != 2) return false;
    const auto mnemonic = info_.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_CMP) return note_comparison();
    if (mnemonic == ZYDIS_MNEMONIC_MOV && is_memory(first_) && is_word_register(second_)) {
      store_to(first_, number_of(second_.reg.value));
      return true;
    }
    if (!is_register(first_)) return false;
    const auto target = number_of(first_.reg.value);
    const bool sets_number =
        mnemonic == ZYDIS_MNEMONIC_MOV && is_number(second_) && first_.size == 32;
    if (!is_word(first_) && !sets_number) return false;
    switch (mnemonic) {
      case ZYDIS_MNEMONIC_MOV:
      case ZYDIS_MNEMONIC_MOVSXD:
        read_into(target, second_);
        return true;
      case ZYDIS_MNEMONIC_LEA:
        return translate_address(target);
      case ZYDIS_MNEMONIC_ADD:
      case ZYDIS_MNEMONIC_SUB:
        read_into(scratch_register, second_);
        result_.add({.kind = mnemonic == ZYDIS_MNEMONIC_ADD ? Kind::add : Kind::subtract,
                     .target = target,
                     .source = target,
                     .second = scratch_register});
        return true;
      case ZYDIS_MNEMONIC_XCHG:
        if (!is_register(second_)) return false;
        read_into(scratch_register, first_);
        read_into(target, second_);
        result_.add({Kind::copy, number_of(second_.reg.value), scratch_register});
        return true;
      default:
        return false;
    }
  }

  bool translate_address(std::uint8_t target) {
    const auto [base, offset] = place_of(second_);
    if (info_.address_width != 8 * word_ || second_.mem.scale > 1) return false;
    const auto index = is_indexed(second_) ? number_of(second_.mem.index) : zero_register;
    // 32-bit assemblers pad with `lea 0(%esi), %esi`.
    if (base == target && offset == 0 && index == zero_register) result_.flow = Flow::padding;
    result_.add({Kind::add, target, base, offset, index});
    return true;
  }

  bool note_comparison() {
    if (is_number(second_)) {
      result_.compared_number = second_.imm.value.u & (first_.size == 8 ? 0xff : UINT32_MAX);
    } else if (is_word_register(first_) && is_word_register(second_)) {
      const auto left = number_of(first_.reg.value);
      const auto right = number_of(second_.reg.value);
      if (left == stack_ || right == stack_)
        result_.compared_with_stack = left == stack_ ? right : left;
    }
    return true;
  }

  void clobber_what_it_writes() {
    for (const auto& operand : operands_) {
      if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0) continue;
      if (is_register(operand))
        result_.clobbered |= std::uint64_t{1} << number_of(operand.reg.value);
    }
    // A fence may add zero to the top of the stack, so only a plain write loses what was there.
    if (!operands_.empty() && is_memory(first_) && first_.actions == ZYDIS_OPERAND_ACTION_WRITE)
      store_to(first_, unknown_register);
  }

  const CodeImage& image_;
  std::uint64_t address_;
  const ZydisDecodedInstruction& info_;
  std::span<const Operand> operands_;
  const Operand& first_;
  const Operand& second_;
  std::int64_t word_;
  std::uint8_t stack_;
  std::uint8_t frame_;
  Instruction result_;
};

}  // namespace

Instruction decode(const CodeImage& image, std::uint64_t address, bool is_64_bit) {
  const auto code = image.code_at(address);
  ZydisInstruction decoded;  // NOLINT(*-member-init): it is large, and Zydis fills it.
  // Linkers fill gaps with zeros, which no compiler means as `add %al, (%rax)`.
  if (code.empty() || code.starts_with("\0\0"sv) || !Zydis::get().decode(code, is_64_bit, decoded))
    return {};
  return Translation(image, address, decoded, is_64_bit).run();
}

}  // namespace perfhost::unwind::x86
