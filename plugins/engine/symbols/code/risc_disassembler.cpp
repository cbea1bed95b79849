// ARM, ARM64 and POWER, through Capstone.
#include <capstone/capstone.h>
#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "engine/symbols/code/disassembler.hpp"

namespace perfhost::annotation {
namespace {

using symbols::Content;

#if CS_API_MAJOR >= 6
constexpr cs_arch arm64 = CS_ARCH_AARCH64;
#else
constexpr cs_arch arm64 = CS_ARCH_ARM64;
#endif

Flow arm_flow(const cs_insn& decoded) {
  const std::string_view operands = decoded.op_str;
  if (decoded.id == ARM_INS_BL || decoded.id == ARM_INS_BLX) return Flow::call;
  if ((decoded.id == ARM_INS_BX && operands == "lr") ||
      (decoded.id == ARM_INS_POP && operands.ends_with("pc}"))) {
    return Flow::back_to_caller;
  }
  const bool jumps = decoded.id == ARM_INS_B || decoded.id == ARM_INS_BX ||
                     decoded.id == ARM_INS_CBZ || decoded.id == ARM_INS_CBNZ ||
                     decoded.id == ARM_INS_TBB || decoded.id == ARM_INS_TBH;
  return jumps ? Flow::jump : Flow::onward;
}

// By encoding, since each release of Capstone has other names for these, and adds some.
Flow arm64_flow(std::uint32_t word) {
  if ((word & 0xfc000000) == 0x94000000) return Flow::call;
  const bool is_direct_jump = (word & 0xfc000000) == 0x14000000 ||  // b
                              (word & 0xff000000) == 0x54000000 ||  // b.cond
                              (word & 0x7c000000) == 0x34000000;    // cbz, tbz and their opposites
  if (is_direct_jump) return Flow::jump;
  if ((word & 0xfe9f0000) != 0xd61f0000) return Flow::onward;
  constexpr std::array to_register = {Flow::jump, Flow::call, Flow::back_to_caller, Flow::onward};
  return to_register.at(word >> 21 & 3);
}

// POWER has hundreds of names for four branch encodings.
Flow power_flow(std::uint32_t word) {
  const std::uint32_t opcode = word >> 26;
  const std::uint32_t extended = word >> 1 & 0x3ff;
  const bool to_link_register = opcode == 19 && extended == 16;
  const bool to_count_register = opcode == 19 && extended == 528;
  if (opcode != 16 && opcode != 18 && !to_link_register && !to_count_register) return Flow::onward;
  if ((word & 1) != 0) return Flow::call;
  return to_link_register ? Flow::back_to_caller : Flow::jump;
}

// A direct branch ends in its target, as in "w0, #0x4005d0".
void take_target(Instruction& instruction) {
  auto& operands = instruction.operands;
  const std::size_t start = operands.rfind(' ') + 1;
  auto last = std::string_view(operands).substr(start);
  if (last.starts_with('#')) last.remove_prefix(1);
  if (!last.starts_with("0x")) return;
  std::uint64_t target = 0;
  std::from_chars(last.data() + 2, last.data() + last.size(), target, 16);
  instruction.target = target;
  operands.resize(start);
}

class RiscDisassembler : public Disassembler {
 public:
  RiscDisassembler(cs_arch architecture, cs_mode mode, bool is_big_endian)
      : architecture_(architecture),
        mode_(mode | (is_big_endian ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN)),
        is_big_endian_(is_big_endian) {
    const auto error = cs_open(architecture, static_cast<cs_mode>(mode_), &handle_);
    if (error != CS_ERR_OK) throw symbols::MissingCode(cs_strerror(error));
    decoded_ = cs_malloc(handle_);
  }

  ~RiscDisassembler() override {
    cs_free(decoded_, 1);
    cs_close(&handle_);
  }

  Instruction decode(std::string_view bytes, std::uint64_t address, Content content) override {
    if (content == Content::data) return as_number(bytes.substr(0, 4), address, ".word");
    const bool is_thumb = content == Content::thumb;
    if (architecture_ == CS_ARCH_ARM && is_thumb != std::exchange(is_thumb_, is_thumb)) {
      cs_option(handle_, CS_OPT_MODE, mode_ | (is_thumb ? CS_MODE_THUMB : CS_MODE_ARM));
    }
    const auto* next = reinterpret_cast<const std::uint8_t*>(bytes.data());
    std::size_t left = bytes.size();
    std::uint64_t next_address = address;
    if (!cs_disasm_iter(handle_, &next, &left, &next_address, decoded_)) {
      const bool is_short = is_thumb && number_in(bytes.substr(0, 2)) < 0xe800;
      return as_number(bytes.substr(0, is_short ? 2 : 4), address, ".inst");
    }
    Instruction instruction{address, std::string(bytes.substr(0, decoded_->size)),
                            decoded_->mnemonic, decoded_->op_str};
    instruction.flow = architecture_ == CS_ARCH_PPC   ? power_flow(number_in(instruction.bytes))
                       : architecture_ == CS_ARCH_ARM ? arm_flow(*decoded_)
                                                      : arm64_flow(number_in(instruction.bytes));
    if (instruction.flow == Flow::jump || instruction.flow == Flow::call) take_target(instruction);
    return instruction;
  }

 private:
  std::uint32_t number_in(std::string_view bytes) const {
    std::string ordered(bytes);
    if (!is_big_endian_) std::ranges::reverse(ordered);
    std::uint32_t number = 0;
    for (const char byte : ordered) number = number << 8 | static_cast<unsigned char>(byte);
    return number;
  }

  Instruction as_number(std::string_view bytes, std::uint64_t address, const char* name) const {
    return {address, std::string(bytes), name,
            fmt::format("0x{:0{}x}", number_in(bytes), 2 * bytes.size())};
  }

  cs_arch architecture_;
  unsigned mode_;
  bool is_big_endian_;
  bool is_thumb_ = false;
  csh handle_ = 0;
  cs_insn* decoded_ = nullptr;
};

}  // namespace

std::unique_ptr<Disassembler> make_risc_disassembler(const symbols::Code& code) {
  switch (code.machine) {
    case EM_ARM:
      return std::make_unique<RiscDisassembler>(CS_ARCH_ARM, CS_MODE_ARM, code.is_big_endian);
    case EM_AARCH64:
      return std::make_unique<RiscDisassembler>(arm64, CS_MODE_ARM, code.is_big_endian);
    case EM_PPC:
      return std::make_unique<RiscDisassembler>(CS_ARCH_PPC, CS_MODE_32, code.is_big_endian);
    case EM_PPC64:
      return std::make_unique<RiscDisassembler>(CS_ARCH_PPC, CS_MODE_64, code.is_big_endian);
    default:
      return nullptr;
  }
}

}  // namespace perfhost::annotation
