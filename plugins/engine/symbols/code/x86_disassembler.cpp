// 32- and 64-bit x86 through Zydis, respelled as the GNU tools write it.
#include <Zydis/Zydis.h>
#include <elf.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>

#include "engine/symbols/code/disassembler.hpp"

namespace perfhost::annotation {
namespace {

using Operands = std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT>;
using Spellings = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string respell(std::string_view word, Spellings spellings) {
  for (const auto& [theirs, ours] : spellings) {
    if (word == theirs) return std::string(ours);
  }
  return std::string(word);
}

std::string with_usual_condition(std::string_view name) {
  for (const std::string_view stem : {"j", "set", "cmov"}) {
    if (!name.starts_with(stem)) continue;
    return std::string(stem) +
           respell(
               name.substr(stem.size()),
               {{"z", "e"}, {"nz", "ne"}, {"nb", "ae"}, {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}});
  }
  return std::string(name);
}

char size_letter(const ZydisDecodedOperand& operand) {
  return operand.size == 8 ? 'b' : operand.size == 16 ? 'w' : operand.size == 32 ? 'l' : 'q';
}

Flow flow_of(const ZydisDecodedInstruction& decoded) {
  switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_CALL:
      return Flow::call;
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_UNCOND_BR:
      return Flow::jump;
    case ZYDIS_CATEGORY_RET:
      return Flow::back_to_caller;
    default:
      return Flow::onward;
  }
}

std::string att_mnemonic(const ZydisDecodedInstruction& decoded, const Operands& operands,
                         std::string_view formatted) {
  const std::string_view plain = ZydisMnemonicGetString(decoded.mnemonic);
  if (plain == "movzx" || plain == "movsx" || plain == "movsxd") {
    return std::string(plain.substr(0, 4)) + size_letter(operands[1]) + size_letter(operands[0]);
  }
  if (plain == "mov" && decoded.raw.imm[0].size == 64) return "movabs";
  // Zydis also gives a size to vector, branch and stack instructions, which have only one.
  const auto category = decoded.meta.category;
  const bool has_one_size = flow_of(decoded) != Flow::onward || category == ZYDIS_CATEGORY_SETCC ||
                            category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_POP ||
                            category == ZYDIS_CATEGORY_PREFETCH ||
                            (decoded.attributes & ZYDIS_ATTRIB_XMM_STATE_CR) != 0;
  const bool has_register = std::ranges::any_of(
      std::span(operands).first(decoded.operand_count_visible),
      [](const auto& each) { return each.type == ZYDIS_OPERAND_TYPE_REGISTER; });
  if (!has_register && (category == ZYDIS_CATEGORY_BINARY || category == ZYDIS_CATEGORY_WIDENOP)) {
    return std::string(plain) + size_letter(operands[0]);
  }
  return respell(has_one_size || has_register ? plain : formatted, {{"cbw", "cbtw"},
                                                                    {"cwde", "cwtl"},
                                                                    {"cdqe", "cltq"},
                                                                    {"cwd", "cwtd"},
                                                                    {"cdq", "cltd"},
                                                                    {"cqo", "cqto"}});
}

class X86Disassembler : public Disassembler {
 public:
  X86Disassembler(bool is_64_bit, Syntax syntax) : is_att_(syntax == Syntax::att) {
    ZydisDecoderInit(&decoder_,
                     is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisFormatterInit(&formatter_,
                       is_att_ ? ZYDIS_FORMATTER_STYLE_ATT : ZYDIS_FORMATTER_STYLE_INTEL);
    for (const auto property :
         {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE,
          ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
      ZydisFormatterSetProperty(&formatter_, property, ZYDIS_PADDING_DISABLED);
    }
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS,
                              ZYDIS_SIGNEDNESS_UNSIGNED);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    if (!is_att_)
      ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
  }

  Instruction decode(std::string_view bytes, std::uint64_t address,
                     symbols::Content /*content*/) override {
    ZydisDecodedInstruction decoded;
    Operands operands;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder_, bytes.data(), bytes.size(), &decoded,
                                           operands.data()))) {
      return {address, std::string(bytes.substr(0, 1)), "(bad)"};
    }
    // Zydis shows the unused register field of a long nop.
    if (decoded.meta.category == ZYDIS_CATEGORY_WIDENOP) decoded.operand_count_visible = 1;
    Instruction instruction{.address = address,
                            .bytes = std::string(bytes.substr(0, decoded.length)),
                            .flow = flow_of(decoded)};
    spell(decoded, operands, instruction);
    for (const auto& operand : std::span(operands).first(decoded.operand_count_visible)) {
      ZyanU64 place = 0;
      if (ZYAN_FAILED(ZydisCalcAbsoluteAddress(&decoded, &operand, address, &place))) continue;
      if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        instruction.target = place;
        instruction.operands.clear();
      } else if (operand.mem.base == ZYDIS_REGISTER_RIP) {
        instruction.data = place;
      }
    }
    const bool is_indirect = !instruction.target && !instruction.operands.starts_with('*') &&
                             (instruction.flow == Flow::jump || instruction.flow == Flow::call);
    if (is_att_ && is_indirect) instruction.operands.insert(0, "*");
    return instruction;
  }

 private:
  void spell(const ZydisDecodedInstruction& decoded, const Operands& operands,
             Instruction& instruction) const {
    std::array<char, 1024> buffer;
    ZydisFormatterTokenConst* token = nullptr;
    auto status = ZydisFormatterTokenizeInstruction(
        &formatter_, &decoded, operands.data(), decoded.operand_count_visible, buffer.data(),
        buffer.size(), instruction.address, &token, nullptr);
    std::string name;
    for (; ZYAN_SUCCESS(status); status = ZydisFormatterTokenNext(&token)) {
      ZydisTokenType type = ZYDIS_TOKEN_INVALID;
      ZyanConstCharPointer text = "";
      ZydisFormatterTokenGetValue(token, &type, &text);
      auto& rest = instruction.operands;
      if (type == ZYDIS_TOKEN_MNEMONIC) {
        name += text;
      } else if (name.empty()) {
        instruction.mnemonic += text;
      } else if (type != ZYDIS_TOKEN_WHITESPACE || !(rest.empty() || rest.ends_with(','))) {
        rest += text;
      }
    }
    instruction.mnemonic +=
        with_usual_condition(is_att_ ? att_mnemonic(decoded, operands, name) : name);
  }

  bool is_att_;
  ZydisDecoder decoder_{};
  ZydisFormatter formatter_{};
};

}  // namespace

std::unique_ptr<Disassembler> make_x86_disassembler(const symbols::Code& code, Syntax syntax) {
  if (code.machine != EM_X86_64 && code.machine != EM_386) return nullptr;
  return std::make_unique<X86Disassembler>(code.machine == EM_X86_64, syntax);
}

}  // namespace perfhost::annotation
