#pragma once

#include <span>
#include <vector>

#include "engine/unwind/frame_state.hpp"

namespace perfhost::unwind {

// One decoded DW_OP operation.
struct Operation {
  std::uint8_t code = 0;
  std::uint64_t first = 0;
  std::uint64_t second = 0;
};

using Expression = std::vector<Operation>;

// Evaluates the straight-line expressions of PLT stubs, signal frames and realigned stacks.
// Nothing if an input is unknown or an operation is beyond those.
std::optional<std::uint64_t> evaluate(std::span<const Operation> expression,
                                      const Registers& registers, const StackCopy& stack,
                                      std::optional<std::uint64_t> frame_address);

}  // namespace perfhost::unwind
