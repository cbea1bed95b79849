#include "engine/symbols/elf/loaded_image.hpp"

#include <algorithm>

namespace perfhost::symbols {

LoadedImage::LoadedImage(const ElfFile& file) : header_(file.header()) {
  std::size_t size = 0;
  const char* start = elf_rawfile(file.get(), &size);
  if (start == nullptr) return;
  whole_file_ = {start, size};
  GElf_Phdr each;
  for (int index = 0; gelf_getphdr(file.get(), index, &each) != nullptr; ++index) {
    if (each.p_offset >= size) continue;
    segments_.push_back({each.p_type,
                         each.p_flags,
                         {each.p_vaddr, whole_file_.substr(each.p_offset, each.p_filesz)}});
  }
}

Region LoadedImage::segment(std::uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, &Segment::type);
  return found != segments_.end() ? found->region : Region();
}

std::vector<Region> LoadedImage::code_segments() const {
  std::vector<Region> found;
  for (const auto& [type, flags, region] : segments_) {
    if (type == PT_LOAD && (flags & PF_X) != 0) found.push_back(region);
  }
  return found;
}

std::string_view LoadedImage::loaded_at(std::uint64_t address, std::uint32_t flags) const {
  for (const auto& each : segments_) {
    if (each.type == PT_LOAD && (each.flags & flags) == flags && each.region.holds(address))
      return each.region.bytes.substr(address - each.region.address);
  }
  return {};
}

std::uint64_t LoadedImage::number_in(std::string_view bytes) const {
  const bool is_big_endian = header_.e_ident[EI_DATA] == ELFDATA2MSB;
  std::uint64_t number = 0;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const char byte = bytes[is_big_endian ? index : bytes.size() - 1 - index];
    number = number << 8 | static_cast<unsigned char>(byte);
  }
  return number;
}

bool has_loaded_sections(const ElfFile& file) {
  return std::ranges::any_of(file.sections(), [](const ElfSection& each) {
    return (each.header.sh_flags & SHF_ALLOC) != 0;
  });
}

}  // namespace perfhost::symbols
