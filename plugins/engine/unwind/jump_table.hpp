#pragma once

#include "engine/unwind/references.hpp"
#include "engine/unwind/symbolic_state.hpp"

namespace perfhost::unwind {

// Where an indirect jump may go. Without references to tell where a table ends, it gives only the
// first few cases. `last_index` is what was last compared with, and may be unrelated.
std::vector<std::uint64_t> targets_of_jump(const MachineCode& code,
                                           const SymbolicValue& destination,
                                           std::optional<std::uint64_t> last_index,
                                           References* references);

}  // namespace perfhost::unwind
