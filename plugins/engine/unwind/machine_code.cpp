#include "engine/unwind/machine_code.hpp"

#include <algorithm>

namespace perfhost::unwind {

std::optional<std::uint64_t> MachineCode::call_before(std::uint64_t address) const {
  std::optional<std::uint64_t> found;
  for (const unsigned length : instruction_set.call_lengths) {
    const auto call = at(address - length);
    if (!call.is_call || call.length != length) continue;
    // The bytes of other instructions often look like a call, but seldom like one to code.
    if (!call.target_register && !image.is_code(call.target)) continue;
    // A call may have a prefix, or follow a byte that looks like one.
    if (!found || starts_instruction(address - length)) found = address - length;
  }
  return found;
}

// Decoding from well before falls into step with the true instructions.
bool MachineCode::starts_instruction(std::uint64_t address) const {
  if (instruction_set.has_fixed_length()) return true;
  constexpr std::size_t run_up = 48;
  std::uint64_t next = address - image.code_before(address, run_up).size();
  while (next < address) next += std::max<unsigned>(at(next).length, 1);
  return next == address;
}

std::uint64_t MachineCode::past_padding(std::uint64_t address) const {
  constexpr int most_instructions = 64;
  for (int count = 0; count < most_instructions; ++count) {
    const auto instruction = at(address);
    if (instruction.flow != Flow::padding) break;
    address += instruction.length;
  }
  return address;
}

bool MachineCode::pushes_callee_saved(std::uint64_t address) const {
  auto instruction = at(address);
  const bool is_landing_mark =
      instruction.flow == Flow::next && instruction.effects().empty() && instruction.clobbered == 0;
  if (is_landing_mark) instruction = at(address + instruction.length);
  const auto effects = instruction.effects();
  return !effects.empty() && effects.back().kind == Effect::Kind::copy &&
         effects.back().target == architecture.stack_pointer && effects.back().number < 0 &&
         std::ranges::count(architecture.callee_saved, effects.front().source) != 0;
}

}  // namespace perfhost::unwind
