#include "engine/symbols/dwarf/section_dwarf.hpp"

#include <cstring>

namespace perfhost::symbols {
namespace {

template <typename Header>
void append_headers(std::string& image, std::span<Header> headers, Elf_Type type,
                    unsigned encoding) {
  Elf_Data data{.d_buf = headers.data(),
                .d_type = type,
                .d_version = EV_CURRENT,
                .d_size = headers.size_bytes()};
  elf64_xlatetof(&data, &data, encoding);
  image.append(static_cast<const char*>(data.d_buf), data.d_size);
}

// An ELF file that has these sections, after the null one, each with a byte of no meaning. Its last
// is an empty line table: libdw refuses a file of strings alone, and ignores a second of a name.
std::string image_with(const GElf_Ehdr& like, std::span<const SectionDwarf::Section> sections) {
  std::string names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  const auto add = [&](const std::string& name) {
    headers.push_back(
        {.sh_name = static_cast<Elf64_Word>(names.size()), .sh_type = SHT_PROGBITS, .sh_size = 1});
    names += ".debug_" + name + '\0';
  };
  for (const auto& section : sections) add(section.name);
  add("line");
  const auto count = static_cast<Elf64_Half>(headers.size() + 1);
  headers.push_back({.sh_type = SHT_STRTAB,
                     .sh_offset = sizeof(Elf64_Ehdr) + count * sizeof(Elf64_Shdr),
                     .sh_size = names.size()});
  Elf64_Ehdr header{.e_type = ET_REL,
                    .e_machine = like.e_machine,
                    .e_version = EV_CURRENT,
                    .e_shoff = sizeof(Elf64_Ehdr),
                    .e_ehsize = sizeof(Elf64_Ehdr),
                    .e_shentsize = sizeof(Elf64_Shdr),
                    .e_shnum = count,
                    .e_shstrndx = static_cast<Elf64_Half>(count - 1)};
  std::memcpy(header.e_ident, like.e_ident, EI_NIDENT);
  header.e_ident[EI_CLASS] = ELFCLASS64;  // Each unit states the size of its own addresses.
  std::string image;
  append_headers(image, std::span(&header, 1), ELF_T_EHDR, like.e_ident[EI_DATA]);
  append_headers(image, std::span(headers), ELF_T_SHDR, like.e_ident[EI_DATA]);
  return image + names;
}

}  // namespace

SectionDwarf::SectionDwarf(const ElfFile& like, std::span<const Section> sections)
    : elf_(ElfFile::from_memory(image_with(like.header(), sections))) {
  if (!elf_ || elf_->sections().size() <= sections.size()) throw std::bad_alloc();
  for (std::size_t index = 0; const auto& section : sections) {
    elf_->sections()[++index].replace_contents({section.bytes});
  }
  dwarf_.reset(dwarf_begin_elf(elf_->get(), DWARF_C_READ, nullptr));
  if (!dwarf_) throw std::bad_alloc();
}

Dwarf* begin_debug_frame(ElfFile& file) {
  const auto* frames = file.debug_section("frame");
  if (frames == nullptr || frames->bytes().empty()) return nullptr;
  for (const auto& section : file.sections()) {
    if (&section != frames && section.is_dwarf()) file.hide_section(section);
  }
  return dwarf_begin_elf(file.get(), DWARF_C_READ, nullptr);
}

}  // namespace perfhost::symbols
