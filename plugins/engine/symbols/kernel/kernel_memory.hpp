// The code of the running kernel and its modules, from /proc/kcore.
#pragma once

#include <link.h>

#include <vector>

#include "engine/symbols/kernel/kallsyms.hpp"
#include "system/machine.hpp"

namespace perfhost::symbols {

struct KernelMemory {
  kernel::FileDescriptor file;
  ElfW(Ehdr) header {};
  std::vector<ElfW(Phdr)> segments;  // Those that are loaded. None if the file cannot be read.

  static KernelMemory open(const kernel::Machine& machine);
};

// Empty if it can be read.
std::string why_no_kernel_memory(const kernel::Machine& machine);

// Throws MissingCode. The symbols must outlive the code.
Code read_running_code(const kernel::Machine& machine, const Kallsyms& symbols,
                       std::uint64_t address, std::uint64_t length);

}  // namespace perfhost::symbols
