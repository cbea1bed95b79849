#pragma once

#include <memory>
#include <vector>

#include "engine/symbols/binary.hpp"

namespace perfhost::annotation {

enum class Syntax { att, intel };  // Only x86 has two.
enum class Flow : std::uint8_t { onward, jump, call, back_to_caller };

struct Instruction {
  std::uint64_t address = 0;
  std::string bytes;
  std::string mnemonic;  // With its prefixes.
  std::string operands;  // Without the target, which each display writes in its own way.
  Flow flow = Flow::onward;
  std::optional<std::uint64_t> target;  // Of a direct jump or call.
  std::optional<std::uint64_t> data;    // Of an operand that is relative to the instruction.
};

class Disassembler {
 public:
  Disassembler() = default;
  Disassembler(const Disassembler&) = delete;
  Disassembler& operator=(const Disassembler&) = delete;
  virtual ~Disassembler() = default;

  // The first instruction of these bytes, which takes at least one even if they are not valid.
  virtual Instruction decode(std::string_view bytes, std::uint64_t address,
                             symbols::Content content) = 0;
};

// Both give null for an architecture that is not theirs.
std::unique_ptr<Disassembler> make_x86_disassembler(const symbols::Code& code, Syntax syntax);
std::unique_ptr<Disassembler> make_risc_disassembler(const symbols::Code& code);

// Every byte is in one instruction. Throws symbols::MissingCode for an unknown architecture.
std::vector<Instruction> disassemble(const symbols::Code& code, Syntax syntax);

}  // namespace perfhost::annotation
