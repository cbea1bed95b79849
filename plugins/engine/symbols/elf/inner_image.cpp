#include "engine/symbols/elf/inner_image.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace perfhost::symbols {
namespace {

constexpr std::uint64_t image_alignment = 4096;
constexpr std::uint32_t device_of_inner_images = UINT32_MAX;  // The kernel's have 12 bits.

bool has_elf_magic(const kernel::FileDescriptor& file, std::uint64_t offset) {
  std::array<char, SELFMAG> bytes{};
  return pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) == SELFMAG &&
         std::string_view(bytes.data(), bytes.size()) == ELFMAG;
}

}  // namespace

// Sections tell more than segments, in which code may lie together with constants.
CodeExtent CodeExtent::of(const ElfFile& image) {
  CodeExtent extent;
  const auto add = [&](std::uint64_t offset, std::uint64_t size) {
    extent = {std::min(extent.start, offset), std::max(extent.end, offset + size)};
  };
  for (const auto& section : image.sections()) {
    if ((section.header.sh_flags & SHF_EXECINSTR) != 0 && section.has_contents())
      add(section.header.sh_offset, section.header.sh_size);
  }
  if (extent.end != 0) return extent;
  const auto segments = image.load_segments();
  for (const auto& segment : segments.all()) {
    if ((segment.p_flags & PF_X) != 0) add(segment.p_offset, segment.p_filesz);
  }
  return extent;
}

bool CodeExtent::is_mapped_by(const kernel::MappingRecord& mapping,
                              std::uint64_t image_offset) const {
  return start < end && image_offset + start < mapping.file_offset + mapping.length &&
         mapping.file_offset < image_offset + end;
}

std::optional<std::uint64_t> find_inner_image(const kernel::FileDescriptor& file,
                                              const kernel::MappingRecord& mapping) {
  constexpr std::uint64_t reach = 128 << 20;
  const auto size = static_cast<std::uint64_t>(file.status().st_size);
  if (mapping.file_offset >= size) return std::nullopt;
  int images_left = 64;
  const auto is_mapped = [&](std::uint64_t offset) {
    if (!has_elf_magic(file, offset) || images_left-- <= 0) return false;
    const auto image = ElfFile::open(file, offset);
    return image && CodeExtent::of(*image).is_mapped_by(mapping, offset);
  };
  if (is_mapped(0)) return std::nullopt;
  const std::uint64_t first = mapping.file_offset - mapping.file_offset % image_alignment;
  for (auto offset = first; offset != 0 && first - offset < reach; offset -= image_alignment) {
    if (is_mapped(offset)) return offset;
  }
  const std::uint64_t end = first + std::min({mapping.length, size - first, reach});
  for (auto offset = first + image_alignment; offset < end; offset += image_alignment) {
    if (is_mapped(offset)) return offset;
  }
  return std::nullopt;
}

void note_image_offset(kernel::MappingRecord& mapping, std::uint64_t offset) {
  mapping.device_major = device_of_inner_images;
  mapping.device_minor = static_cast<std::uint32_t>(offset / image_alignment);
}

std::uint64_t noted_image_offset(const kernel::MappingRecord& mapping) {
  return mapping.device_major == device_of_inner_images && mapping.inode.checksum() != 0
             ? mapping.device_minor * image_alignment
             : 0;
}

}  // namespace perfhost::symbols
