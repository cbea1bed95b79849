// Registers as tracefs names them, such as "%di". Empty for one that a probe cannot read.
#pragma once

#include <cstdint>
#include <string>

namespace perfhost::probes {

// `machine` is as in an ELF header.
std::string register_by_number(unsigned machine, std::uint64_t dwarf_number);
// From an assembler's name, such as "%edi" or "w0".
std::string register_by_name(unsigned machine, std::string_view name);

}  // namespace perfhost::probes
