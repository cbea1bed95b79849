#include "engine/symbols/elf/elf_symbols.hpp"

#include <endian.h>

#include <algorithm>
#include <cstring>

#include "abi/bytes.hpp"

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

// ".L" starts a temporary label. "$x" and "$d" mark where code and data alternate.
bool is_assemblers_mark(std::string_view name, unsigned machine) {
  return name.starts_with(".L") ||
         (name.starts_with('$') && (machine == EM_ARM || machine == EM_AARCH64 ||
                                    machine == EM_RISCV || machine == EM_CSKY));
}

std::uint64_t start_of_code(const GElf_Sym& symbol, unsigned machine) {
  const bool may_be_thumb = machine == EM_ARM && GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
  return symbol.st_value & ~std::uint64_t{may_be_thumb};  // The low bit marks that.
}

const ElfSection* section_of_type(const ElfFile& file, std::uint32_t type) {
  const auto sections = file.sections();
  const auto found =
      std::ranges::find(sections, type, [](const ElfSection& each) { return each.header.sh_type; });
  return found != sections.end() ? &*found : nullptr;
}

// In POWER's first 64-bit ABI, a function's symbol is a descriptor that starts with its address.
std::uint64_t follow_descriptor(const ElfSection& descriptors, std::uint64_t address) {
  const auto bytes = descriptors.bytes();
  const std::uint64_t offset = address - descriptors.header.sh_addr;
  if (offset >= bytes.size() || bytes.size() - offset < 8) return address;
  return be64toh(kernel::load<std::uint64_t>(&bytes[offset], kernel::ByteOrder::native));
}

std::optional<Content> content_marked_by(const GElf_Sym& symbol, std::string_view name) {
  if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
    return (symbol.st_value & 1) != 0 ? Content::thumb : Content::code;
  }
  if (name.starts_with("$a") || name.starts_with("$x")) return Content::code;
  if (name.starts_with("$t")) return Content::thumb;
  if (name.starts_with("$d")) return Content::data;
  return std::nullopt;
}

}  // namespace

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

SymbolList symbols_in(const ElfFile& file, const ElfSection& section) {
  const auto sections = file.sections();
  if (section.header.sh_link >= sections.size()) return {};
  return {section.data(), sections[section.header.sh_link].bytes()};
}

SymbolList symbols_of_type(const ElfFile& file, std::uint32_t section_type) {
  const auto* section = section_of_type(file, section_type);
  return section != nullptr ? symbols_in(file, *section) : SymbolList();
}

void add_content_marks(const ElfFile& file, std::vector<ContentMark>& marks) {
  if (file.header().e_machine != EM_ARM && file.header().e_machine != EM_AARCH64) return;
  const auto sections = file.sections();
  for (const std::uint32_t type : {SHT_DYNSYM, SHT_SYMTAB}) {
    const auto* list = section_of_type(file, type);
    GElf_Sym symbol;
    for (int index = 0; list != nullptr && gelf_getsym(list->data(), index, &symbol); ++index) {
      const char* name = elf_strptr(file.get(), list->header.sh_link, symbol.st_name);
      if (name == nullptr || symbol.st_shndx >= sections.size() ||
          (sections[symbol.st_shndx].header.sh_flags & SHF_EXECINSTR) == 0) {
        continue;
      }
      if (const auto content = content_marked_by(symbol, name)) {
        marks.push_back({symbol.st_value & ~std::uint64_t{content == Content::thumb}, *content});
      }
    }
  }
}

bool add_elf_symbols(const ElfFile& file, std::uint32_t section_type, SymbolTable& table) {
  const auto sections = file.sections();
  const auto* list = section_of_type(file, section_type);
  if (list == nullptr) return false;
  const auto machine = file.header().e_machine;
  Elf_Data* data = list->data();
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    if (symbol.st_name == 0 || symbol.st_shndx >= sections.size()) continue;
    const auto& section = sections[symbol.st_shndx];
    if (!names_a_place(symbol, section)) continue;
    const char* name = elf_strptr(file.get(), list->header.sh_link, symbol.st_name);
    const bool is_label = GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE && symbol.st_size == 0;
    if (name == nullptr || (is_label && is_assemblers_mark(name, machine))) continue;
    std::uint64_t start = start_of_code(symbol, machine);
    if (machine == EM_PPC64 && section.name == ".opd") start = follow_descriptor(section, start);
    const bool has_size = symbol.st_size != 0;
    const std::uint64_t section_end = section.header.sh_addr + section.header.sh_size;
    const std::uint64_t size =
        has_size ? symbol.st_size : section_end - std::min(start, section_end);
    table.add({start, name, static_cast<std::uint32_t>(size), binding_of(symbol), has_size,
               is_label && binding_of(symbol) == Binding::local});
  }
  return true;
}

void add_dynamic_symbols(const SymbolList& list, const LoadedImage& image,
                         const FunctionRanges& ranges, SymbolTable& table) {
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(list.symbols, index, &symbol) != nullptr; ++index) {
    const char* name = list.name_of(symbol);
    if (name == nullptr || symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE ||
        GELF_ST_TYPE(symbol.st_info) == STT_TLS) {
      continue;
    }
    const std::uint64_t start = start_of_code(symbol, image.header().e_machine);
    // No section bounds a symbol without a size, so only an unwinding rule can.
    std::uint64_t size = symbol.st_size;
    if (const auto range = size == 0 ? ranges.at(start) : std::nullopt)
      size = range->start == start ? range->length : 0;
    if (size != 0) table.add({start, name, static_cast<std::uint32_t>(size), binding_of(symbol)});
  }
}

namespace {

std::optional<GElf_Sym> symbol_in(const ElfFile& file, std::uint32_t kind, std::string_view name) {
  for (const auto& section : file.sections()) {
    if (section.header.sh_type != kind) continue;
    auto* data = section.data();
    GElf_Sym symbol{};
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      if (symbol.st_shndx == SHN_UNDEF) continue;
      const char* own = elf_strptr(file.get(), section.header.sh_link, symbol.st_name);
      if (own != nullptr && std::strncmp(own, name.data(), name.size()) == 0 &&
          own[name.size()] == '\0')
        return symbol;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<GElf_Sym> exported_symbol(const ElfFile& file, std::string_view name) {
  return symbol_in(file, SHT_DYNSYM, name);
}

std::optional<GElf_Sym> defined_symbol(const ElfFile& file, std::string_view name) {
  const auto exported = exported_symbol(file, name);
  return exported ? exported : symbol_in(file, SHT_SYMTAB, name);
}

}  // namespace perfhost::symbols
