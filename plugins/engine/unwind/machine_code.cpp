#include "engine/unwind/machine_code.hpp"

namespace perfhost::unwind {

std::optional<std::uint64_t> MachineCode::call_before(std::uint64_t address) const {
  for (const unsigned length : instruction_set.call_lengths) {
    const auto call = at(address - length);
    if (!call.is_call || call.length != length) continue;
    // The bytes of other instructions often look like a call, but seldom like one to code.
    if (call.target_register || !image.code_at(call.target).empty()) return address - length;
  }
  return std::nullopt;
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

}  // namespace perfhost::unwind
