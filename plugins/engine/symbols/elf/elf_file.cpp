#include "engine/symbols/elf/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <ranges>

#include "engine/symbols/elf/shrink_guard.hpp"

namespace perfhost::symbols {
namespace {

void start_libelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

kernel::ByteOrder byte_order_of(Elf* elf) {
  const bool is_big_endian = elf_getident(elf, nullptr)[EI_DATA] == ELFDATA2MSB;
  return is_big_endian == (std::endian::native == std::endian::big) ? kernel::ByteOrder::native
                                                                    : kernel::ByteOrder::swapped;
}

Elf_Data* read_section(Elf_Data* (*read)(Elf_Scn*, Elf_Data*), Elf_Scn* section) {
  errno = 0;
  Elf_Data* contents = read(section, nullptr);
  if (contents == nullptr && errno == ENOMEM) throw std::bad_alloc();
  return contents;
}

bool has_symbols(const GElf_Shdr& header) {
  return header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
}

SectionContents inflated(const ElfSection& section) {
  const Elf_Data* raw = read_section(elf_rawdata, section.handle);
  if (raw == nullptr || raw->d_buf == nullptr) return {};
  const auto header = (section.header.sh_flags & SHF_COMPRESSED) == 0 ? CompressionHeader::gnu
                      : gelf_getclass(section.file) == ELFCLASS32     ? CompressionHeader::elf32
                                                                      : CompressionHeader::elf64;
  auto contents = inflate_section({static_cast<const char*>(raw->d_buf), raw->d_size}, header,
                                  byte_order_of(section.file));
  if (!contents || !has_symbols(section.header)) return contents.value_or(SectionContents());
  Elf_Data symbols{.d_buf = const_cast<char*>(contents->bytes.data()),
                   .d_type = ELF_T_SYM,
                   .d_version = EV_CURRENT,
                   .d_size = contents->bytes.size()};
  const auto encoding = static_cast<unsigned char>(elf_getident(section.file, nullptr)[EI_DATA]);
  return gelf_xlatetom(section.file, &symbols, &symbols, encoding) ? *contents : SectionContents();
}

}  // namespace

Elf_Data* ElfSection::data() const {
  if (strings != nullptr && strings->is_compressed()) strings->data();
  if (!replacement && has_contents() && is_compressed()) replace_contents(inflated(*this));
  return read_section(elf_getdata, handle);
}

void ElfSection::replace_contents(SectionContents contents) const {
  const auto bytes = replacement.emplace(std::move(contents)).bytes;
  // Which of the two libdw asks for depends on its version.
  for (const auto read : {elf_rawdata, elf_getdata}) {
    Elf_Data* view = read_section(read, handle);
    if (view == nullptr) return;
    view->d_buf = const_cast<char*>(bytes.data());
    view->d_size = bytes.size();
    view->d_type = has_symbols(header) ? ELF_T_SYM : ELF_T_BYTE;
  }
  auto shown = header;
  shown.sh_flags &= ~GElf_Xword{SHF_COMPRESSED};
  shown.sh_size = bytes.size();
  gelf_update_shdr(handle, &shown);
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

std::optional<ElfFile> ElfFile::borrow(const kernel::FileDescriptor& file, std::uint64_t offset) {
  if (!file) return std::nullopt;
  start_libelf();
  if (offset != 0) return map_image(file, offset);
  errno = 0;
  Elf* elf = elf_begin(file.get(), ELF_C_READ_MMAP, nullptr);
  std::size_t size = 0;
  const char* start = elf_kind(elf) == ELF_K_ELF ? elf_rawfile(elf, &size) : nullptr;
  if (start != nullptr) {
    guard_against_shrinking({start, size}, true);
  } else if (errno == ENOMEM && (elf == nullptr || elf_kind(elf) == ELF_K_ELF)) {
    elf_end(elf);
    throw std::bad_alloc();
  }
  return adopt(elf, {});
}

// The pages are writable, since libelf changes the headers of an image in memory where they are.
std::optional<ElfFile> ElfFile::map_image(const kernel::FileDescriptor& file,
                                          std::uint64_t offset) {
  const auto file_size = static_cast<std::uint64_t>(file.status().st_size);
  if (offset >= file_size) return std::nullopt;
  const std::size_t size = file_size - offset;
  const std::size_t lead = offset % getpagesize();
  void* pages = mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                     file.get(), static_cast<off_t>(offset - lead));
  if (pages == MAP_FAILED) {
    kernel::throw_if_exhausted("cannot map a file");
    return std::nullopt;
  }
  char* start = static_cast<char*>(pages) + lead;
  std::shared_ptr<void> image(pages, [=](void* mapped) {
    end_guard(start);
    munmap(mapped, lead + size);
  });
  guard_against_shrinking({start, size}, false);
  auto inner = adopt(elf_memory(start, size), std::move(image));
  if (inner) inner->is_inner_ = true;
  return inner;
}

void ElfFile::End::operator()(Elf* elf) const {
  if (elf_kind(elf) == ELF_K_ELF) end_guard(elf_rawfile(elf, nullptr));
  elf_end(elf);
}

std::optional<ElfFile> ElfFile::open(const kernel::FileDescriptor& file, std::uint64_t offset) {
  auto elf = borrow(file, offset);
  if (elf) elf->let_go();
  return elf;
}

std::optional<ElfFile> ElfFile::open(const std::string& path, std::uint64_t offset) {
  return open(kernel::open_regular_file(path), offset);
}

std::optional<ElfFile> ElfFile::from_memory(std::string_view image) {
  start_libelf();
  auto copy = std::make_shared<std::vector<char>>(image.begin(), image.end());
  errno = 0;
  Elf* elf = elf_memory(copy->data(), copy->size());
  if (elf == nullptr && errno == ENOMEM) throw std::bad_alloc();
  return adopt(elf, std::move(copy));
}

std::optional<ElfFile> ElfFile::adopt(Elf* elf, std::shared_ptr<void> image) {
  ElfFile file;
  file.image_ = std::move(image);
  file.elf_.reset(elf);
  if (elf == nullptr || gelf_getehdr(elf, &file.header_) == nullptr) return std::nullopt;
  std::size_t count = 0;
  std::size_t names = 0;
  if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names) != 0) count = 0;
  for (std::size_t index = 0; index < count; ++index) {
    auto& section =
        file.sections_.emplace_back(ElfSection{.handle = elf_getscn(elf, index), .file = elf});
    errno = 0;
    if (gelf_getshdr(section.handle, &section.header) == nullptr && errno == ENOMEM)
      throw std::bad_alloc();
  }
  if (names < count && file.sections_[names].is_compressed()) file.sections_[names].data();
  for (auto& section : file.sections_) {
    const auto& header = section.header;
    if (const char* name = elf_strptr(elf, names, header.sh_name)) section.name = name;
    if (has_symbols(header) && header.sh_link < count &&
        file.sections_[header.sh_link].header.sh_type == SHT_STRTAB) {
      section.strings = &file.sections_[header.sh_link];
    }
  }
  return file;
}

const ElfSection* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found != sections_.end() && found->has_contents() ? &*found : nullptr;
}

const ElfSection* ElfFile::debug_section(const std::string& name) const {
  const auto* found = section(".debug_" + name);
  return found != nullptr ? found : section(".zdebug_" + name);
}

std::string_view ElfFile::debug_bytes(const std::string& name) const {
  const auto* found = debug_section(name);
  return found != nullptr ? found->bytes() : std::string_view();
}

bool ElfFile::has_dwarf() const { return debug_section("info") != nullptr; }

kernel::ByteOrder ElfFile::byte_order() const { return byte_order_of(get()); }

void ElfFile::hide_section(const ElfSection& section) {
  auto& header = sections_[&section - sections_.data()].header;
  header.sh_type = SHT_NOBITS;
  gelf_update_shdr(section.handle, &header);
}

void ElfFile::release_pages() const {
  // Without its descriptor, libelf has the contents only if it has mapped them.
  std::size_t size = 0;
  if (char* start = !image_ ? elf_rawfile(get(), &size) : nullptr) {
    madvise(start, size, MADV_DONTNEED);
  }
}

LoadSegments ElfFile::load_segments() const {
  LoadSegments segments;
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(get(), index, &segment) != nullptr; ++index) {
    if (is_inner_) segment.p_memsz = segment.p_filesz;  // What follows is the rest of the archive.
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
