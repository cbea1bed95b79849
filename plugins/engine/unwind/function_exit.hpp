#pragma once

#include "engine/unwind/symbolic_state.hpp"

namespace perfhost::unwind {

// What a function leaves behind, if it returns or makes a tail call with this instruction.
struct FunctionExit {
  SymbolicValue frame_address;
  std::optional<SymbolicValue> return_address;

  FunctionExit(const Architecture& architecture, const SymbolicState& state,
               const Instruction& instruction)
      : frame_address(state.stack_pointer()) {
    if (instruction.flow == Flow::stub_jump) frame_address = frame_address.plus(instruction.popped);
    if (architecture.link_register == 0) {
      return_address = state.load(frame_address);
      frame_address = frame_address.plus(architecture.word_size);
    } else {
      const auto named = instruction.flow == Flow::ret ? instruction.target_register : std::nullopt;
      return_address = state[named.value_or(architecture.link_register)];
    }
  }

  // As things are at a function's first instruction.
  explicit FunctionExit(const Architecture& architecture)
      : FunctionExit(architecture, SymbolicState(architecture), {}) {}
};

}  // namespace perfhost::unwind
