#pragma once

#include "engine/unwind/instruction_set.hpp"

namespace perfhost::unwind {

constexpr std::int64_t stack_alignment = 16;  // At a call, on each of these CPUs.

// The instructions of a program.
struct MachineCode {
  const CodeImage& image;
  const Architecture& architecture;
  const InstructionSet& instruction_set;

  Instruction at(std::uint64_t address) const { return instruction_set.decode(image, address); }
  // Where the call starts that ends at the address, if one does.
  std::optional<std::uint64_t> call_before(std::uint64_t address) const;
  // As far as can be told without knowing where its function starts.
  bool starts_instruction(std::uint64_t address) const;
  // As the first instruction of most functions with a frame does.
  bool pushes_callee_saved(std::uint64_t address) const;
  std::uint64_t past_padding(std::uint64_t address) const;
};

}  // namespace perfhost::unwind
