#include "engine/unwind/instruction_set.hpp"

#include "engine/unwind/zydis.hpp"

namespace perfhost::unwind {

const InstructionSet* find_instruction_set(const Architecture& architecture) {
  if (architecture.machine == EM_AARCH64) return &aarch64::instruction_set();
  if (architecture.machine != EM_X86_64 && architecture.machine != EM_386) return nullptr;
  try {
    Zydis::get();
  } catch (const std::runtime_error&) {
    return nullptr;  // Stacks are then cut where the tables end, and say so.
  }
  return architecture.machine == EM_386 ? &x86::instruction_set() : &x86_64::instruction_set();
}

}  // namespace perfhost::unwind
