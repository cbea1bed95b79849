#pragma once

#include "engine/symbols/elf/elf_file.hpp"

namespace perfhost::symbols {

// Stands in for the build id of a file that has none. It is never 0. Recordings store it, so
// docs/internals/formats.md specifies it.
std::uint32_t checksum_of(const ElfFile& file);

}  // namespace perfhost::symbols
