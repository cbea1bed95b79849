// Turns what is known of the registers and the stack into a rule.
#pragma once

#include "engine/unwind/function_exit.hpp"
#include "engine/unwind/rule.hpp"

namespace perfhost::unwind {

// The state is that at the function's exit, in terms of that at the rule's instruction.
std::optional<Rule> rule_from_exit(const Architecture& architecture, const SymbolicState& state,
                                   const FunctionExit& exit);

// The state is that at the rule's instruction, in terms of that at the function's start.
std::optional<Rule> rule_from_start(const Architecture& architecture, const SymbolicState& state);

}  // namespace perfhost::unwind
