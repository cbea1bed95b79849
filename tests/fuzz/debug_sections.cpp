// The parsers of compressed, packed and shared debug information, and of archives.

#include "debug_sections.hpp"

#include <elf.h>
#include <sys/mman.h>
#include <zstd.h>

#include <bit>
#include <cstdlib>

#include "engine/symbols/dwarf/package_index.hpp"
#include "engine/symbols/dwarf/range_lists.hpp"
#include "engine/symbols/dwarf/supplementary.hpp"
#include "engine/symbols/elf/inner_image.hpp"

namespace perfhost::fuzz {

using namespace std::string_literals;
using kernel::ByteOrder;
using kernel::ByteWriter;

bool parse_compressed_section(std::string_view input) {
  using enum symbols::CompressionHeader;
  bool is_accepted = false;
  for (const auto header : {elf32, elf64, gnu})
    is_accepted |= symbols::inflate_section(input, header, ByteOrder::native).has_value();
  return is_accepted;
}

Seeds compressed_section_seeds() {
  std::string frame(ZSTD_compressBound(4), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), "text", 4, 1));
  const auto stream = "\x78\x9c\x2b\x49\xad\x28\x01\x00\x04\x67\x01\xc6"s;
  return {ByteWriter().object(Elf64_Chdr{2, 0, 8, 1}).bytes() + frame + frame,
          ByteWriter().object(Elf32_Chdr{ELFCOMPRESS_ZLIB, 4, 1}).bytes() + stream,
          "ZLIB\0\0\0\0\0\0\0\4"s + stream};
}

bool parse_package_index(std::string_view input) {
  const auto parts =
      symbols::find_in_package(input, ByteOrder::native, {input, input, input, input}, 7);
  if (parts && parts->entries.size() > input.size()) std::abort();
  return parts && !parts->entries.empty();
}

// The unit's first slot is taken by another.
Seeds package_index_seeds() {
  auto tables = ByteWriter().u32(2).u32(2).u32(2).u64(7).u64(9);
  for (const std::uint32_t word : {2, 1, 1, 8, 0, 0, 8, 4, 8, 4, 16, 12}) tables.u32(word);
  return {ByteWriter().u32(2).bytes() + tables.bytes(),
          ByteWriter().u16(5).u16(0).bytes() + tables.bytes()};
}

bool parse_range_lists(std::string_view input) {
  symbols::RangeLists lists{.lists = input, .addresses = input, .has_wide_addresses = false};
  const auto ranges = lists.at_index(0);
  lists.is_dwarf_5 = false;
  if (ranges.size() + lists.at_offset(0).size() > input.size()) std::abort();
  return !ranges.empty();
}

Seeds range_list_seeds() {
  return {ByteWriter().u32(4).bytes() +
          "\1\0\2\0\1\3\1\x20\4\x81\1\x90\1\5base\6fromupto\7from\x10\0"s};
}

// The input is tried as a link, and as a unit that is followed by its abbreviations.
bool parse_supplementary(std::string_view input) {
  std::string units(input.substr(0, 16));
  const auto tables =
      symbols::adopt_gnu_references(units, input.substr(units.size()), ByteOrder::native);
  return symbols::SupplementaryLink::parse(input, ByteOrder::native) || tables;
}

Seeds supplementary_seeds() {
  return {ByteWriter().u16(5).bytes() + "\0shared.debug\0\4sums"s,
          ByteWriter().u32(12).u16(5).append("\1\x08").u32(0).u32(1).bytes() +
              "\1\x1d\0\x31\x1c\x3a\x21\x7f\0\0\0"s};
}

// The input follows a page of the archive's own.
bool parse_archive(std::string_view input) {
  const kernel::FileDescriptor file(memfd_create("archive", MFD_CLOEXEC));
  file.write_at(input, 4096);
  return symbols::find_inner_image(file, {.length = 8192}).has_value();
}

Seeds archive_seeds() {
  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64,
                  std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB,
                  EV_CURRENT},
      .e_phoff = sizeof(Elf64_Ehdr),
      .e_shoff = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr),
      .e_phnum = 1,
      .e_shnum = 2};
  return {ByteWriter()
              .object(header)
              .object(Elf64_Phdr{.p_type = PT_LOAD, .p_flags = PF_X, .p_filesz = 64})
              .object(Elf64_Shdr{})
              .object(Elf64_Shdr{.sh_type = SHT_PROGBITS, .sh_flags = SHF_EXECINSTR, .sh_size = 64})
              .bytes()};
}

}  // namespace perfhost::fuzz
