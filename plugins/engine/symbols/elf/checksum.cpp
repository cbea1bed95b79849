#include "engine/symbols/elf/checksum.hpp"

#include <zlib.h>

#include <algorithm>

namespace perfhost::symbols {

std::uint32_t checksum_of(const ElfFile& file) {
  // The recorder cannot stop to read hundreds of megabytes, and names depend on the tables alone.
  constexpr std::size_t sampled_bytes = 1 << 20;
  std::size_t size = 0;
  const char* start = elf_rawfile(file.get(), &size);
  const std::string_view bytes(start, start != nullptr ? size : 0);
  uLong sum = 0;
  const auto add = [&](std::uint64_t offset, std::uint64_t length) {
    const auto piece = bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), length);
    if (!piece.empty())
      sum = crc32_z(sum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  };
  add(0, sampled_bytes);
  add(file.header().e_shoff, file.sections().size() * file.header().e_shentsize);
  std::uint64_t left = bytes.size();  // Sections may overlap in a damaged file.
  for (const auto& section : file.sections()) {
    if (!section.has_contents()) continue;
    const auto& header = section.header;
    const bool is_table = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM ||
                          header.sh_type == SHT_STRTAB;
    const std::uint64_t length = std::min({header.sh_size, left, is_table ? left : sampled_bytes});
    add(header.sh_offset, length);
    left -= length;
  }
  return std::max<std::uint32_t>(static_cast<std::uint32_t>(sum), 1);
}

}  // namespace perfhost::symbols
