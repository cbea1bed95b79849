#pragma once

#include <vector>

#include "engine/unwind/expression.hpp"

namespace perfhost::unwind {

// How to get one of the caller's registers.
struct RegisterRule {
  enum class Kind : std::uint8_t { saved_at_offset, saved_at_expression, value_of_expression };

  unsigned number = 0;
  Kind kind = Kind::saved_at_offset;
  std::uint64_t offset = 0;  // From the frame address.
  Expression expression;
};

// How to step from one instruction's frame to its caller's.
struct Rule {
  // The frame address is the caller's stack pointer: a register plus an offset, or an expression.
  unsigned base_register = 0;
  std::uint64_t base_offset = 0;
  Expression base_expression;

  std::vector<RegisterRule> registers;  // Any others keep their values.
  unsigned return_register = 0;
  bool is_outermost = false;
  bool is_signal_frame = false;
  bool keeps_frame_pointer =
      false;                 // That register points at the saved one and the return address.
  bool is_guess = false;     // Nothing is known of the code, which may keep a frame pointer.
  bool is_inferred = false;  // It comes from reading the instructions, not from a table.
  // Just after the system call `clone`, the new thread has zero in this register and no caller.
  std::optional<unsigned> outermost_if_zero;
};

// Whether the rule saves the frame pointer beside the return address, as the ABI has it.
bool keeps_frame_pointer(const Rule& rule, const Architecture& architecture);

// The best guess for code without call frame information.
inline Rule frame_pointer_rule(const Architecture& architecture) {
  const std::uint64_t word = architecture.word_size;
  return {.base_register = architecture.frame_pointer,
          .base_offset = 2 * word,
          .registers = {{.number = architecture.frame_pointer, .offset = 0 - 2 * word},
                        {.number = architecture.program_counter, .offset = 0 - word}},
          .return_register = architecture.program_counter,
          .keeps_frame_pointer = true,
          .is_guess = true};
}

}  // namespace perfhost::unwind
