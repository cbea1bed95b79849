#pragma once

#include "engine/symbols/binary.hpp"
#include "engine/symbols/elf/dynamic_tables.hpp"
#include "engine/symbols/elf/function_ranges.hpp"
#include "engine/symbols/symbol_table.hpp"

namespace perfhost::symbols {

// Adds the symbols of the section of this type (SHT_SYMTAB or SHT_DYNSYM), if the file has one.
// The file must outlive the table.
bool add_elf_symbols(const ElfFile& file, std::uint32_t section_type, SymbolTable& table);

// The same for a file without section headers.
void add_dynamic_symbols(const SymbolList& list, const LoadedImage& image,
                         const FunctionRanges& ranges, SymbolTable& table);

// Adds the places where an ARM file turns to code, Thumb code or data, in no order.
void add_content_marks(const ElfFile& file, std::vector<ContentMark>& marks);

// Both are empty if there is no such table.
SymbolList symbols_in(const ElfFile& file, const ElfSection& section);
SymbolList symbols_of_type(const ElfFile& file, std::uint32_t section_type);

std::optional<GElf_Sym> defined_symbol(const ElfFile& file, std::string_view name);
std::optional<GElf_Sym> exported_symbol(const ElfFile& file, std::string_view name);
Binding binding_of(const GElf_Sym& symbol);

}  // namespace perfhost::symbols
