#pragma once

#include "engine/unwind/code_image.hpp"
#include "engine/unwind/instruction.hpp"

namespace perfhost::unwind {

// What reading the code of a CPU needs to know of it.
struct InstructionSet {
  Instruction (*decode)(const CodeImage& image, std::uint64_t address);
  std::span<const unsigned> call_lengths;  // The likeliest first.
};

// Null if we cannot read its code.
const InstructionSet* find_instruction_set(const Architecture& architecture);

namespace aarch64 {
const InstructionSet& instruction_set();
}
namespace x86 {
const InstructionSet& instruction_set();
}
namespace x86_64 {
const InstructionSet& instruction_set();
}

}  // namespace perfhost::unwind
