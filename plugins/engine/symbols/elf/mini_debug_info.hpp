#pragma once

#include "engine/symbols/elf/elf_file.hpp"

namespace perfhost::symbols {

// The small ELF file of symbols that Fedora and Android compress into a stripped one.
std::optional<ElfFile> open_mini_debug_info(const ElfFile& stripped);

}  // namespace perfhost::symbols
