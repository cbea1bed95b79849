// The code that starts a process, a thread or a fiber, and so has no caller.
#pragma once

#include "engine/unwind/callees.hpp"

namespace perfhost::unwind {

// The instructions that run from the file's entry point on, before any callee's. Sorted.
std::vector<std::uint64_t> entry_code(const MachineCode& code, Callees& callees);

// Which threads run an instruction that comes soon after the system call `clone`.
enum class CloneSide : std::uint8_t { parent, both, child };
CloneSide clone_side(const MachineCode& code, std::uint64_t address);

// Whether it is where a fiber's first function returns, given that no call comes before it.
bool ends_fiber(const MachineCode& code, Callees& callees, std::uint64_t address);

// Whether the call is that of a fiber's first function, by a trampoline in assembly.
bool starts_fiber(const MachineCode& code, Callees& callees, References& references,
                  std::uint64_t call);

}  // namespace perfhost::unwind
