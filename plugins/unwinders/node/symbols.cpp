#include "unwinders/node/symbols.hpp"

#include <elf.h>

#include <cstring>

namespace perfhost::node {

Symbols::Symbols(const GoImage& image) {
  read(image.section(".symtab"), image.section(".strtab"));
  if (all_.empty()) read(image.section(".dynsym"), image.section(".dynstr"));
}

void Symbols::read(std::string_view table, std::string_view names) {
  for (Elf64_Sym symbol{}; table.size() >= sizeof(symbol); table.remove_prefix(sizeof(symbol))) {
    std::memcpy(&symbol, table.data(), sizeof(symbol));
    if (symbol.st_shndx != SHN_UNDEF)
      all_.push_back({c_string_at(names, symbol.st_name), symbol.st_value, symbol.st_size});
  }
}

std::vector<Symbol> Symbols::starting_with(std::string_view prefix) const {
  std::vector<Symbol> found;
  for (const auto& [name, address, size] : all_) {
    if (name.starts_with(prefix)) found.push_back({name.substr(prefix.size()), address, size});
  }
  return found;
}

Symbol Symbols::find(std::string_view name) const {
  for (const auto& symbol : all_) {
    if (symbol.name == name) return symbol;
  }
  return {};
}

}  // namespace perfhost::node
