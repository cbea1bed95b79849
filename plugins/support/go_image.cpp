#include "support/go_image.hpp"

#include <elf.h>

#include <algorithm>
#include <cstddef>

namespace perfhost {
namespace {

// Where the fields are that the two classes of ELF keep in different places.
struct ElfLayout {
  std::size_t phoff, phnum, shoff, shnum, shstrndx;
  std::size_t phdr_size, p_flags, p_offset, p_vaddr, p_filesz;
  std::size_t shdr_size, sh_offset, sh_size;
};

template <typename Ehdr, typename Phdr, typename Shdr>
constexpr ElfLayout layout_of = {offsetof(Ehdr, e_phoff),
                                 offsetof(Ehdr, e_phnum),
                                 offsetof(Ehdr, e_shoff),
                                 offsetof(Ehdr, e_shnum),
                                 offsetof(Ehdr, e_shstrndx),
                                 sizeof(Phdr),
                                 offsetof(Phdr, p_flags),
                                 offsetof(Phdr, p_offset),
                                 offsetof(Phdr, p_vaddr),
                                 offsetof(Phdr, p_filesz),
                                 sizeof(Shdr),
                                 offsetof(Shdr, sh_offset),
                                 offsetof(Shdr, sh_size)};

const ElfLayout& layout_for(std::size_t pointer_size) {
  return pointer_size == 8 ? layout_of<Elf64_Ehdr, Elf64_Phdr, Elf64_Shdr>
                           : layout_of<Elf32_Ehdr, Elf32_Phdr, Elf32_Shdr>;
}

}  // namespace

std::optional<GoImage> GoImage::of(std::string_view bytes) {
  if (bytes.size() < sizeof(Elf64_Ehdr) || !bytes.starts_with(ELFMAG)) return std::nullopt;
  GoImage image;
  image.bytes_ = bytes;
  image.pointer_size_ = bytes[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  image.is_big_endian_ = bytes[EI_DATA] == ELFDATA2MSB;
  image.read_segments();
  image.find_sections();
  return image;
}

void GoImage::read_segments() {
  constexpr std::size_t most_segments = 64;  // Each lookup goes through them.
  const auto& layout = layout_for(pointer_size_);
  const auto headers = clipped(bytes_, word(bytes_, layout.phoff),
                               number(bytes_, layout.phnum, 2) * layout.phdr_size);
  for (std::size_t at = 0; at < headers.size(); at += layout.phdr_size) {
    const std::uint64_t offset = word(headers, at + layout.p_offset);
    const auto bytes = clipped(bytes_, offset, word(headers, at + layout.p_filesz));
    const std::uint32_t type = u32(headers, at);
    if (type == PT_DYNAMIC) dynamic_ = bytes;
    if (type != PT_LOAD || segments_.size() == most_segments) continue;
    segments_.push_back({offset, word(headers, at + layout.p_vaddr), bytes,
                         (u32(headers, at + layout.p_flags) & PF_W) != 0});
  }
}

void GoImage::find_sections() {
  const auto& layout = layout_for(pointer_size_);
  const auto headers = clipped(bytes_, word(bytes_, layout.shoff),
                               number(bytes_, layout.shnum, 2) * layout.shdr_size);
  section_names_ =
      contents_of(clipped(headers, number(bytes_, layout.shstrndx, 2) * layout.shdr_size));
  if (!section_names_.empty()) section_headers_ = headers;
}

std::string_view GoImage::contents_of(std::string_view section_header) const {
  const auto& layout = layout_for(pointer_size_);
  if (u32(section_header, offsetof(Elf64_Shdr, sh_type)) == SHT_NOBITS) return {};
  return clipped(bytes_, word(section_header, layout.sh_offset),
                 word(section_header, layout.sh_size));
}

std::string_view GoImage::section(std::string_view name) const {
  const std::size_t size = layout_for(pointer_size_).shdr_size;
  for (std::size_t at = 0; at < section_headers_.size(); at += size) {
    if (c_string_at(clipped(section_names_, u32(section_headers_, at), name.size() + 1), 0) ==
        name) {
      return contents_of(section_headers_.substr(at));
    }
  }
  return {};
}

std::vector<std::string_view> GoImage::writable_segments() const {
  std::vector<std::string_view> found;
  for (const auto& segment : segments_) {
    if (segment.is_writable) found.push_back(segment.bytes);
  }
  return found;
}

std::uint64_t GoImage::number(std::string_view bytes, std::uint64_t at, std::size_t size) const {
  if (at > bytes.size() || bytes.size() - at < size) return 0;
  std::uint64_t value = 0;
  for (std::size_t index = 0; index < size; ++index) {
    const char byte = bytes[at + (is_big_endian_ ? index : size - 1 - index)];
    value = value << 8 | static_cast<unsigned char>(byte);
  }
  return value;
}

std::uint64_t GoImage::pointer(std::string_view bytes, std::uint64_t at) const {
  const std::uint64_t value = word(bytes, at);
  if (value != 0 || relocations_.empty() || at >= bytes.size()) return value;
  const auto address = address_of(static_cast<std::uint64_t>(&bytes[at] - bytes_.data()));
  if (!address) return 0;
  const auto found = std::ranges::lower_bound(relocations_, std::pair(*address, std::uint64_t{0}));
  return found != relocations_.end() && found->first == *address ? found->second : 0;
}

bool GoImage::read_relocations() {
  std::string_view table;
  std::uint64_t size = 0;
  for (std::size_t at = 0; word(dynamic_, at) != DT_NULL; at += 2 * pointer_size_) {
    const std::uint64_t value = word(dynamic_, at + pointer_size_);
    if (word(dynamic_, at) == DT_RELA) table = bytes_at(value);
    if (word(dynamic_, at) == DT_RELASZ) size = value;
  }
  table = clipped(table, 0, size);
  for (std::size_t at = 0; at < table.size(); at += 3 * pointer_size_) {
    const std::uint64_t symbol = word(table, at + pointer_size_) >> (pointer_size_ == 8 ? 32 : 8);
    if (symbol == 0)
      relocations_.emplace_back(word(table, at), word(table, at + 2 * pointer_size_));
  }
  if (!std::ranges::is_sorted(relocations_)) std::ranges::sort(relocations_);
  return !relocations_.empty();
}

std::optional<std::uint64_t> GoImage::address_of(std::uint64_t offset) const {
  for (const auto& segment : segments_) {
    if (offset - segment.offset < segment.bytes.size()) {
      return offset - segment.offset + segment.address;
    }
  }
  return std::nullopt;
}

std::string_view GoImage::bytes_at(std::uint64_t address) const {
  for (const auto& segment : segments_) {
    if (address - segment.address < segment.bytes.size()) {
      return segment.bytes.substr(address - segment.address);
    }
  }
  return {};
}

}  // namespace perfhost
