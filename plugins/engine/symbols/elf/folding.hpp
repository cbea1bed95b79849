// Linkers and compilers fold functions that have the same code into one, which keeps all their
// names. These tell such names apart.
#pragma once

#include <elfutils/libdw.h>

#include "engine/symbols/elf/elf_file.hpp"
#include "engine/symbols/symbol_table.hpp"

namespace perfhost::symbols {

enum class Linker : std::uint8_t { other, gold, lld, mold };

Linker linker_of(const ElfFile& file);

// Whether the names of one address may be those of several functions, not aliases of one.
bool may_be_folded(std::span<const RawSymbol> aliases, Linker linker);

struct NameMatch {
  static constexpr int certain = 1000;

  const RawSymbol* symbol = nullptr;
  int score = 0;
};

// The alias that is most surely the name of this function, if any is.
NameMatch match_name(Dwarf_Die& function, std::span<const RawSymbol> aliases);

}  // namespace perfhost::symbols
