#include "engine/unwind/eh_frame.hpp"

#include <elfutils/libdw.h>

#include "abi/bytes.hpp"

namespace perfhost::unwind {
namespace {

// libdw reads only ELF files, so this makes one of that section alone.
template <typename FileHeader, typename SectionHeader>
std::string file_of_section(std::string_view bytes, std::uint64_t address, std::uint16_t machine) {
  using namespace std::string_view_literals;
  using Word = decltype(FileHeader::e_shoff);
  constexpr auto names = "\0.eh_frame\0\0\0\0\0\0"sv;
  constexpr Word names_at = sizeof(FileHeader) + 3 * sizeof(SectionHeader);
  const FileHeader header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, sizeof(Word) == 8 ? ELFCLASS64 : ELFCLASS32,
                  std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB,
                  EV_CURRENT},
      .e_type = ET_DYN,
      .e_machine = machine,
      .e_version = EV_CURRENT,
      .e_shoff = sizeof(FileHeader),
      .e_ehsize = sizeof(FileHeader),
      .e_shentsize = sizeof(SectionHeader),
      .e_shnum = 3,
      .e_shstrndx = 1};
  const SectionHeader strings{
      .sh_type = SHT_STRTAB, .sh_offset = names_at, .sh_size = names.size()};
  const SectionHeader frames{.sh_name = 1,
                             .sh_type = SHT_PROGBITS,
                             .sh_flags = SHF_ALLOC,
                             .sh_addr = static_cast<Word>(address),
                             .sh_offset = names_at + names.size(),
                             .sh_size = static_cast<Word>(bytes.size())};
  kernel::ByteWriter file;
  file.object(header).object(SectionHeader{}).object(strings).object(frames);
  return file.append(names).append(bytes).bytes();
}

}  // namespace

EhFrame::EhFrame(std::string_view bytes, std::uint64_t address, const Architecture& architecture)
    : architecture_(architecture),
      file_(symbols::ElfFile::from_memory(
          architecture.word_size == 8
              ? file_of_section<Elf64_Ehdr, Elf64_Shdr>(bytes, address, architecture.machine)
              : file_of_section<Elf32_Ehdr, Elf32_Shdr>(bytes, address, architecture.machine))) {
  if (file_ && !bytes.empty()) table_.reset(dwarf_getcfi_elf(file_->get()));
}

std::optional<Rule> EhFrame::rule_at(std::uint64_t address) {
  return rule_in_table(table_.get(), address, architecture_);
}

}  // namespace perfhost::unwind
