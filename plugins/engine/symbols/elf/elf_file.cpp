#include "engine/symbols/elf/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <ranges>

#include "engine/symbols/elf/shrink_guard.hpp"

namespace perfhost::symbols {
namespace {

void start_libelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

}  // namespace

Elf_Data* ElfSection::data() const {
  errno = 0;
  Elf_Data* contents = elf_getdata(handle, nullptr);
  if (contents == nullptr && errno == ENOMEM) throw std::bad_alloc();
  return contents;
}

std::string_view ElfSection::bytes() const {
  const Elf_Data* contents = has_contents() ? data() : nullptr;
  if (contents == nullptr || contents->d_buf == nullptr) return {};
  return {static_cast<const char*>(contents->d_buf), contents->d_size};
}

std::optional<std::uint64_t> LoadSegments::address_of(std::uint64_t offset) const {
  for (const auto& segment : segments_) {
    if (offset - segment.p_offset < segment.p_filesz) {
      return offset - segment.p_offset + segment.p_vaddr;
    }
  }
  // Variables that start as zeros take no room in the file, and go on from where a segment ends.
  for (const auto& segment : std::views::reverse(segments_)) {
    if (offset - segment.p_offset < segment.p_memsz)
      return offset - segment.p_offset + segment.p_vaddr;
  }
  return std::nullopt;
}

std::optional<ElfFile> ElfFile::borrow(const kernel::FileDescriptor& file) {
  if (!file) return std::nullopt;
  start_libelf();
  errno = 0;
  Elf* elf = elf_begin(file.get(), ELF_C_READ_MMAP, nullptr);
  std::size_t size = 0;
  const char* start = elf_kind(elf) == ELF_K_ELF ? elf_rawfile(elf, &size) : nullptr;
  if (start != nullptr) {
    guard_against_shrinking({start, size});
  } else if (errno == ENOMEM && (elf == nullptr || elf_kind(elf) == ELF_K_ELF)) {
    elf_end(elf);
    throw std::bad_alloc();
  }
  return adopt(elf, {});
}

void ElfFile::End::operator()(Elf* elf) const {
  if (elf_kind(elf) == ELF_K_ELF) end_guard(elf_rawfile(elf, nullptr));
  elf_end(elf);
}

std::optional<ElfFile> ElfFile::open(const kernel::FileDescriptor& file) {
  auto elf = borrow(file);
  if (elf) elf->let_go();
  return elf;
}

std::optional<ElfFile> ElfFile::open(const std::string& path) {
  return open(kernel::open_regular_file(path));
}

std::optional<ElfFile> ElfFile::from_memory(std::string_view image) {
  start_libelf();
  std::vector<char> copy(image.begin(), image.end());
  errno = 0;
  Elf* elf = elf_memory(copy.data(), copy.size());
  if (elf == nullptr && errno == ENOMEM) throw std::bad_alloc();
  return adopt(elf, std::move(copy));
}

std::optional<ElfFile> ElfFile::adopt(Elf* elf, std::vector<char> image) {
  ElfFile file;
  file.image_ = std::move(image);
  file.elf_.reset(elf);
  if (elf == nullptr || gelf_getehdr(elf, &file.header_) == nullptr) return std::nullopt;
  std::size_t count = 0;
  std::size_t names = 0;
  if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names) != 0) count = 0;
  for (std::size_t index = 0; index < count; ++index) {
    auto& section = file.sections_.emplace_back(ElfSection{.handle = elf_getscn(elf, index)});
    errno = 0;
    if (gelf_getshdr(section.handle, &section.header) == nullptr && errno == ENOMEM)
      throw std::bad_alloc();
    if (const char* name = elf_strptr(elf, names, section.header.sh_name)) section.name = name;
  }
  return file;
}

const ElfSection* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found != sections_.end() && found->has_contents() ? &*found : nullptr;
}

bool ElfFile::has_dwarf() const {
  return section(".debug_info") != nullptr || section(".zdebug_info") != nullptr;
}

void ElfFile::hide_section(std::string_view name) {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  if (found == sections_.end()) return;
  found->header.sh_type = SHT_NOBITS;
  gelf_update_shdr(found->handle, &found->header);
}

void ElfFile::release_pages() const {
  // Without its descriptor, libelf has the contents only if it has mapped them.
  std::size_t size = 0;
  if (char* start = image_.empty() ? elf_rawfile(get(), &size) : nullptr) {
    madvise(start, size, MADV_DONTNEED);
  }
}

LoadSegments ElfFile::load_segments() const {
  LoadSegments segments;
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD) segments.add(segment);
  }
  return segments;
}

std::string ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t length = dwelf_elf_gnu_build_id(get(), &bytes);
  if (length <= 0) return {};
  return {static_cast<const char*>(bytes), static_cast<std::size_t>(length)};
}

}  // namespace perfhost::symbols
