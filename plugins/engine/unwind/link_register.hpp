// On ARM and POWER a call leaves its return address in a register, and a function need not save
// it. The kernel cannot tell whether it has, but the unwinding rules can.
#pragma once

#include <vector>

#include "engine/unwind/unwind_rules.hpp"

namespace perfhost::unwind {

// ARM's chain of frame pointers lacks the caller of a function that has not saved it.
bool lacks_caller(const Rule& innermost);

// POWER's chain has the register, and after it the place where the function would save it. One of
// them is often stale. `frames` are those of user space, and this gives the index of that one.
std::optional<std::size_t> stale_frame(const Rule& innermost, std::span<const LocationId> frames);

}  // namespace perfhost::unwind
