#include "unwinders/java/x86_64.hpp"

#include <Zydis/Zydis.h>

namespace perfhost::java::cpu {
namespace {

using enum Effect::Kind;

Register number_of(ZydisRegister name) {
  constexpr std::array<Register, registers> numbers = {0, 2, 1,  3,  7,  6,  4,  5,
                                                       8, 9, 10, 11, 12, 13, 14, 15};
  const auto index = static_cast<std::size_t>(name - ZYDIS_REGISTER_RAX);
  return index < numbers.size() ? numbers[index] : no_register;
}

// Only a whole register counts.
Register register_of(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operand.reg.value) : no_register;
}

Register base_of(const ZydisDecodedOperand& operand) {
  const bool is_plain =
      operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.index == ZYDIS_REGISTER_NONE;
  return is_plain ? number_of(operand.mem.base) : no_register;
}

class Decoder {
 public:
  Decoder(std::string_view code, Address address) {
    instruction_.end = address + 1;
    // Deoptimisation overwrites only the start of the long nop that follows a call.
    if (code.starts_with("\x0f\xff")) {
      instruction_ = {.flow = Flow::next, .end = address + 8};
      return;
    }
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    is_valid_ = ZYAN_SUCCESS(
        ZydisDecoderDecodeInstruction(&decoder_, &context_, code.data(), code.size(), &info_));
    if (!is_valid_) return;
    instruction_.end = address + info_.length;
    if (is_relative()) instruction_.target = displaced(instruction_.end, info_.raw.imm[0].value.s);
    instruction_.flow = flow();
  }

  const Instruction& instruction() const { return instruction_; }

  void find_effects() {
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
    if (!is_valid_ || !ZYAN_SUCCESS(ZydisDecoderDecodeOperands(
                          &decoder_, &context_, &info_, operands.data(), info_.operand_count)))
      return;
    if (instruction_.flow == Flow::call) {
      constexpr std::uint32_t caller_saved = 0b1111'0011'0111;
      instruction_.clobbered = caller_saved;
    } else if (instruction_.flow == Flow::indirect_jump) {
      instruction_.target_register = register_of(operands[0]);
    } else if (instruction_.flow == Flow::next && !add_effects(operands[0], operands[1])) {
      for (const auto& operand : std::span(operands).first(info_.operand_count)) clobber(operand);
    }
  }

 private:
  bool is_relative() const { return info_.raw.imm[0].is_relative != 0; }

  Flow flow() const {
    switch (info_.meta.category) {
      case ZYDIS_CATEGORY_CALL:
        // A deoptimisation handler calls the next instruction, to push its own address.
        return instruction_.target == instruction_.end ? Flow::trap : Flow::call;
      case ZYDIS_CATEGORY_COND_BR:
        return is_relative() ? Flow::branch : Flow::next;
      case ZYDIS_CATEGORY_UNCOND_BR:
        return is_relative() ? Flow::jump : Flow::indirect_jump;
      case ZYDIS_CATEGORY_RET:
        return Flow::ret;
      default:
        return info_.mnemonic == ZYDIS_MNEMONIC_HLT || info_.mnemonic == ZYDIS_MNEMONIC_INT3 ||
                       info_.mnemonic == ZYDIS_MNEMONIC_UD2
                   ? Flow::trap
                   : Flow::next;
    }
  }

  bool set(std::initializer_list<Effect> effects) {
    instruction_.effects.assign(effects);
    return true;
  }

  // False for an instruction whose results are of no use.
  bool add_effects(const ZydisDecodedOperand& first, const ZydisDecodedOperand& second) {
    const Register target = register_of(first);
    const auto offset_of = [](const ZydisDecodedOperand& operand) {
      return static_cast<std::int32_t>(operand.mem.disp.value);
    };
    const auto immediate = static_cast<std::int32_t>(info_.raw.imm[0].value.s);
    const bool has_immediate = target != no_register &&
                               second.type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                               immediate != INT32_MIN;
    switch (info_.mnemonic) {
      case ZYDIS_MNEMONIC_PUSH:
        return set({{store, sp, target, -8}, {copy, sp, sp, -8}});
      case ZYDIS_MNEMONIC_PUSHFQ:
        return set({{copy, sp, sp, -8}});
      case ZYDIS_MNEMONIC_POPFQ:
        return set({{copy, sp, sp, 8}});
      case ZYDIS_MNEMONIC_POP:
        if (target == sp) return set({{load, sp, sp}});
        return set({{load, target, sp}, {copy, sp, sp, 8}});
      case ZYDIS_MNEMONIC_LEAVE:
        return set({{copy, sp, fp, 8}, {load, fp, fp}});
      case ZYDIS_MNEMONIC_ADD:
        return has_immediate && set({{copy, target, target, immediate}});
      case ZYDIS_MNEMONIC_SUB:
        return has_immediate && set({{copy, target, target, -immediate}});
      case ZYDIS_MNEMONIC_AND:
        return target == sp && set({{align, sp}});
      case ZYDIS_MNEMONIC_LEA:
        return target != no_register && set({{copy, target, base_of(second), offset_of(second)}});
      case ZYDIS_MNEMONIC_MOV:
        if (base_of(first) != no_register)
          return set({{store, base_of(first), register_of(second), offset_of(first)}});
        if (target == no_register) return false;
        if (base_of(second) == no_register) return set({{copy, target, register_of(second)}});
        return set({{load, target, base_of(second), offset_of(second)}});
      default:
        return false;
    }
  }

  void clobber(const ZydisDecodedOperand& operand) {
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER ||
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0)
      return;
    const Register number =
        number_of(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand.reg.value));
    if (number != no_register) instruction_.clobbered |= 1U << number;
  }

  ZydisDecoder decoder_;
  ZydisDecoderContext context_;
  ZydisDecodedInstruction info_;
  bool is_valid_ = false;
  Instruction instruction_;
};

}  // namespace

Instruction decode(std::string_view code, Address address) {
  Decoder decoder(code, address);
  decoder.find_effects();
  return decoder.instruction();
}

Instruction decode_flow(std::string_view code, Address address) {
  return Decoder(code, address).instruction();
}

bool ends_with_call(std::string_view code) {
  for (std::size_t length = 2; length <= code.size(); ++length) {
    const auto instruction = decode_flow(code.substr(code.size() - length), 0);
    if (instruction.flow == Flow::call && instruction.end == length) return true;
  }
  return false;
}

}  // namespace perfhost::java::cpu
