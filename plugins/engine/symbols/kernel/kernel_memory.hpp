// The code of the running kernel and its modules, from /proc/kcore.
#pragma once

#include "engine/symbols/kernel/kallsyms.hpp"
#include "system/machine.hpp"

namespace perfhost::symbols {

// Empty if it can be read.
std::string why_no_kernel_memory(const kernel::Machine& machine);

// Throws MissingCode. The symbols must outlive the code.
Code read_running_code(const kernel::Machine& machine, const Kallsyms& symbols,
                       std::uint64_t address, std::uint64_t length);

}  // namespace perfhost::symbols
