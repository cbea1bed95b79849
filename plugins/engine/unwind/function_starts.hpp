#pragma once

#include <compare>

#include "engine/unwind/references.hpp"

namespace perfhost::unwind {

struct FunctionStart {
  enum class Evidence : std::uint8_t {
    called,     // Or a symbol says so.
    taken,      // Something points at it, as a table does at the case of a switch.
    after_exit  // The instruction before it does not go on.
  };

  std::uint64_t address;
  Evidence evidence;

  auto operator<=>(const FunctionStart&) const = default;
};

// Where the function that has this instruction may start, the likeliest first.
std::vector<FunctionStart> referenced_starts(References& references, std::uint64_t address);
// For a function that only jumps, or unusual instructions, refer to.
std::vector<FunctionStart> unlikely_starts(const MachineCode& code, References& references,
                                           std::uint64_t address);

}  // namespace perfhost::unwind
