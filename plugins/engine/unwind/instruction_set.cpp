#include "engine/unwind/instruction_set.hpp"

namespace perfhost::unwind {

const InstructionSet* find_instruction_set(const Architecture& architecture) {
  if (architecture.machine == EM_AARCH64) return &aarch64::instruction_set();
  if (architecture.machine == EM_386) return &x86::instruction_set();
  return architecture.machine == EM_X86_64 ? &x86_64::instruction_set() : nullptr;
}

}  // namespace perfhost::unwind
