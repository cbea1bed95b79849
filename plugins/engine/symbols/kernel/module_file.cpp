#include "engine/symbols/kernel/module_file.hpp"

#include <algorithm>

#include "engine/symbols/kernel/module_locator.hpp"

namespace perfhost::symbols {
namespace {

constexpr std::uint32_t room_of_other_symbol = 16;

// Changes the bits of `mask` in a little-endian word.
void patch_word(std::span<char, 4> word, std::uint64_t value, std::uint32_t mask) {
  for (char& byte : word) {
    byte = static_cast<char>((static_cast<std::uint8_t>(byte) & ~mask) | (value & mask));
    value >>= 8;
    mask >>= 8;
  }
}

// Only what a listing names is worth applying: calls, jumps and x86's relative operands.
void apply_relocation(std::uint16_t machine, std::uint64_t type, std::span<char, 4> word,
                      std::uint64_t distance) {
  if (machine == EM_X86_64 && (type == R_X86_64_PC32 || type == R_X86_64_PLT32))
    patch_word(word, distance, UINT32_MAX);
  if (machine == EM_AARCH64 && (type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26))
    patch_word(word, distance >> 2, (1U << 26) - 1);
}

}  // namespace

std::unique_ptr<ModuleFile> ModuleFile::open(const std::string& path) {
  auto file = open_module_file(path);
  return file ? std::make_unique<ModuleFile>(std::move(*file)) : nullptr;
}

ModuleFile::ModuleFile(ElfFile file) : file_(std::move(file)) {
  lay_out_sections();
  if (const auto* table = file_.section(".symtab"); table != nullptr && table->strings != nullptr)
    read_symbols(*table);
  functions_.seal();
  others_.seal();
}

// The kernel puts the sections of code first, in their order. Those for starting the module go
// elsewhere. It decides the size of a table of stubs itself, so what follows one has no known
// place.
void ModuleFile::lay_out_sections() {
  constexpr std::uint64_t code = SHF_ALLOC | SHF_EXECINSTR;
  constexpr std::uint64_t largest = 1 << 30;
  for (std::size_t index = 0; index < file_.sections().size(); ++index) {
    const auto& section = file_.sections()[index];
    const auto& header = section.header;
    if ((header.sh_flags & code) != code || section.name.starts_with(".init")) continue;
    if (header.sh_type == SHT_NOBITS || section.name == ".plt" || section.name == ".stubs" ||
        section.name == ".text.ftrace_trampoline" || header.sh_size > largest ||
        header.sh_addralign > largest)
      break;
    const std::uint64_t alignment = std::max<std::uint64_t>(header.sh_addralign, 1);
    const std::uint64_t start = (end_ + alignment - 1) / alignment * alignment;
    sections_.push_back({std::string(section.name), index, start, header.sh_size});
    end_ = start + header.sh_size;
  }
}

void ModuleFile::read_symbols(const ElfSection& table) {
  const auto names = table.strings->bytes();
  const std::uint64_t first_other = (end_ / room_of_other_symbol + 1) * room_of_other_symbol;
  auto* data = table.data();
  GElf_Sym symbol;
  for (std::size_t index = 1; gelf_getsym(data, static_cast<int>(index), &symbol) != nullptr;
       ++index) {
    auto name = names.substr(std::min<std::size_t>(symbol.st_name, names.size()));
    name = name.substr(0, name.find('\0'));
    const auto section = std::ranges::find(sections_, symbol.st_shndx, &Section::index);
    if (section == sections_.end()) {
      if (name.empty()) continue;
      places_[index] = first_other + room_of_other_symbol * index;
      others_.add({places_[index], others_.keep(name), room_of_other_symbol});
      continue;
    }
    places_[index] = section->start + symbol.st_value;
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 || name.empty()) continue;
    functions_.add({places_[index], functions_.keep(name),
                    static_cast<std::uint32_t>(symbol.st_size),
                    GELF_ST_BIND(symbol.st_info) == STB_GLOBAL ? Binding::global : Binding::local});
  }
}

const ModuleFile::Section* ModuleFile::section_at(std::uint64_t offset) const {
  const auto found = std::ranges::find_if(
      sections_, [&](const Section& section) { return offset - section.start < section.size; });
  return found != sections_.end() ? &*found : nullptr;
}

std::optional<Function> ModuleFile::function_at(std::uint64_t offset) const {
  return find_function(functions_, offset, 0);
}

void ModuleFile::relocate(Code& code, const Section& section, const ElfSection& relocations) const {
  auto* data = relocations.data();
  GElf_Rela entry;
  for (int index = 0; gelf_getrela(data, index, &entry) != nullptr; ++index) {
    const std::uint64_t place = section.start + entry.r_offset;
    const std::uint64_t offset = place - code.address;
    const auto target = places_.find(GELF_R_SYM(entry.r_info));
    if (offset >= code.bytes.size() || code.bytes.size() - offset < 4 || target == places_.end())
      continue;
    // Far into a variable, the address would be another symbol's.
    if (target->second > end_ && entry.r_addend > 4) continue;
    apply_relocation(code.machine, GELF_R_TYPE(entry.r_info),
                     std::span(code.bytes).subspan(offset).first<4>(),
                     target->second + static_cast<std::uint64_t>(entry.r_addend) - place);
  }
}

Code ModuleFile::code_of(const Function& function) {
  const std::scoped_lock lock(libelf_mutex_);
  const auto* section = section_at(function.start);
  const auto bytes = section != nullptr ? file_.sections()[section->index].bytes() : "";
  if (section == nullptr || function.start - section->start >= bytes.size())
    throw MissingCode("its file does not show where all of its code lies");
  const auto& header = file_.header();
  Code code{
      .bytes = std::string(bytes.substr(function.start - section->start, function.length)),
      .address = function.start,
      .section = section->name,
      .machine = header.e_machine,
      .is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB && header.e_machine != EM_AARCH64,
      .symbol_at = [this](std::uint64_t target) {
        return find_function(target < end_ ? functions_ : others_, target, 0);
      }};
  for (const auto& other : file_.sections()) {
    if (other.header.sh_type == SHT_RELA && other.header.sh_info == section->index)
      relocate(code, *section, other);
  }
  return code;
}

}  // namespace perfhost::symbols
