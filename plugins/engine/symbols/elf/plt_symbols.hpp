#pragma once

#include "engine/symbols/elf/loaded_image.hpp"
#include "engine/symbols/symbol_table.hpp"

namespace perfhost::symbols {

// Where the file's stubs are. Without section headers, that may be anywhere in its code.
std::vector<Region> plt_regions(const ElfFile& file, const LoadedImage& image);

// Has "NAME@plt" for each stub that calls into another file, or calls an indirect function. The
// debug file may be null.
SymbolTable read_plt_symbols(const ElfFile& file, const LoadedImage& image, const ElfFile* debug);

}  // namespace perfhost::symbols
