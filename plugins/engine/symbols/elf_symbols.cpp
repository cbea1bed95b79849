#include "symbols/elf_symbols.hpp"

#include <algorithm>

namespace perfhost::symbols {
namespace {

bool names_a_place(const GElf_Sym& symbol, const ElfSection& section) {
  if ((section.header.sh_flags & SHF_ALLOC) == 0) return false;
  switch (GELF_ST_TYPE(symbol.st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
    case STT_OBJECT:
      return true;
    case STT_NOTYPE:  // An assembler's label. Hidden ones are the compiler's own marks.
      return (section.header.sh_flags & SHF_EXECINSTR) != 0 &&
             GELF_ST_VISIBILITY(symbol.st_other) != STV_HIDDEN;
    default:
      return false;
  }
}

Binding binding_of(const GElf_Sym& symbol) {
  switch (GELF_ST_BIND(symbol.st_info)) {
    case STB_GLOBAL:
      return Binding::global;
    case STB_WEAK:
      return Binding::weak;
    default:
      return Binding::local;
  }
}

}  // namespace

bool add_elf_symbols(const ElfFile& file, std::uint32_t section_type, SymbolTable& table) {
  const auto sections = file.sections();
  const auto list = std::ranges::find(sections, section_type,
                                      [](const ElfSection& each) { return each.header.sh_type; });
  if (list == sections.end()) return false;
  const auto machine = file.header().e_machine;
  // On these, names such as "$x" and "$d" mark where code and data alternate.
  const bool has_mapping_symbols =
      machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV;
  Elf_Data* data = list->data();
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    if (symbol.st_name == 0 || symbol.st_shndx >= sections.size()) continue;
    const auto& section = sections[symbol.st_shndx];
    if (!names_a_place(symbol, section)) continue;
    const char* name = elf_strptr(file.get(), list->header.sh_link, symbol.st_name);
    if (name == nullptr || (has_mapping_symbols && name[0] == '$')) continue;
    std::uint64_t start = symbol.st_value;
    if (machine == EM_ARM && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
      start &= ~std::uint64_t{1};  // The low bit marks Thumb code.
    }
    const bool has_size = symbol.st_size != 0;
    const std::uint64_t section_end = section.header.sh_addr + section.header.sh_size;
    const std::uint64_t size =
        has_size ? symbol.st_size : section_end - std::min(start, section_end);
    table.add({start, name, static_cast<std::uint32_t>(size), binding_of(symbol), has_size});
  }
  return true;
}

}  // namespace perfhost::symbols
