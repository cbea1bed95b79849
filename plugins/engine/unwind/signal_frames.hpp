// A signal's handler returns to a few instructions, which have the kernel restore the registers.
#pragma once

#include "engine/unwind/machine_code.hpp"
#include "engine/unwind/rule.hpp"

namespace perfhost::unwind {

// Nothing unless the address is in such a trampoline. A handler returns only to its start.
std::optional<Rule> signal_frame_rule(const MachineCode& code, std::uint64_t address,
                                      bool is_return);

}  // namespace perfhost::unwind
