#pragma once

#include "engine/symbols/binary.hpp"
#include "engine/symbols/elf/elf_file.hpp"
#include "engine/symbols/symbol_table.hpp"

namespace perfhost::symbols {

// Adds the symbols of the section of this type (SHT_SYMTAB or SHT_DYNSYM), if the file has one.
// The file must outlive the table.
bool add_elf_symbols(const ElfFile& file, std::uint32_t section_type, SymbolTable& table);

// Adds the places where an ARM file turns to code, Thumb code or data, in no order.
void add_content_marks(const ElfFile& file, std::vector<ContentMark>& marks);

// Adds "NAME@plt" for each stub that calls into another file.
void add_plt_symbols(const ElfFile& file, SymbolTable& table);

}  // namespace perfhost::symbols
