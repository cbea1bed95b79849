#pragma once

#include <map>

#include "engine/symbols/elf/loaded_image.hpp"

namespace perfhost::symbols {

struct SymbolList {
  Elf_Data* symbols = nullptr;  // libelf takes null for an empty table.
  std::string_view names;

  const char* name_of(const GElf_Sym& symbol) const;  // Null if it has none.
};

struct RelocationList {
  Elf_Data* relocations = nullptr;
  SymbolList symbols;
};

// The tables that the dynamic segment leads to, for a file without section headers.
class DynamicTables {
 public:
  DynamicTables(const ElfFile& file, const LoadedImage& image);

  SymbolList symbols() const;
  RelocationList plt_relocations() const;
  RelocationList other_relocations() const;
  std::uint64_t plt_got() const { return value_of(DT_PLTGOT); }

 private:
  std::uint64_t value_of(std::int64_t tag) const;  // 0 if it is absent.
  std::string_view bytes_of(std::int64_t tag) const;
  Elf_Data* convert(std::string_view bytes, Elf_Type type) const;
  std::uint64_t count_symbols() const;

  const ElfFile& file_;
  const LoadedImage& image_;
  std::map<std::int64_t, std::uint64_t> values_;
};

}  // namespace perfhost::symbols
