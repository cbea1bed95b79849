#include "engine/symbols/dwarf/dwarf_file.hpp"

#include <dwarf.h>
#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <system_error>

namespace perfhost::symbols {
namespace {

// It has been inflated by now.
std::string_view debug_section(const ElfFile& file, const std::string& name) {
  const auto* section = file.section(".debug_" + name);
  if (section == nullptr) section = file.section(".zdebug_" + name);
  return section != nullptr ? section->bytes() : "";
}

// libdw would use zlib, which takes over twice as long. Null if it is damaged.
std::shared_ptr<void> inflate(std::string_view packed, std::size_t size) {
  std::shared_ptr<void> content(std::malloc(size), &std::free);
  const std::shared_ptr<libdeflate_decompressor> inflater(libdeflate_alloc_decompressor(),
                                                          &libdeflate_free_decompressor);
  if (!content || !inflater) throw std::bad_alloc();
  const auto result = libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(),
                                                 content.get(), size, nullptr);
  return result == LIBDEFLATE_SUCCESS ? content : nullptr;
}

bool is_same_file(const struct stat& one, const struct stat& other) {
  const auto identity = [](const struct stat& status) {
    return std::tuple(status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec);
  };
  return identity(one) == identity(other);
}

// Returns the memory that the section now
// has, or null if it is left as it was. `content` is that memory, if it is known.
std::shared_ptr<void> inflate_in_place(const ElfFile& file, const ElfSection& section,
                                       std::shared_ptr<void> content) {
  constexpr std::uint64_t best_ratio = 1032;  // Of the deflate format.
  GElf_Chdr packing;
  if (!section.name.starts_with(".debug_") || !section.has_contents() ||
      gelf_getchdr(section.handle, &packing) == nullptr || packing.ch_type != ELFCOMPRESS_ZLIB)
    return nullptr;
  Elf_Data* raw = elf_rawdata(section.handle, nullptr);
  Elf_Data* data = section.data();
  const std::size_t start = gelf_fsize(file.get(), ELF_T_CHDR, 1, EV_CURRENT);
  if (raw == nullptr || data == nullptr || raw->d_size < start ||
      packing.ch_size / best_ratio > raw->d_size)
    return nullptr;

  if (!content)
    content = inflate({static_cast<const char*>(raw->d_buf) + start, raw->d_size - start},
                      packing.ch_size);
  if (!content) return nullptr;
  // Which of the two libdw asks for depends on its version.
  for (Elf_Data* view : {raw, data}) {
    view->d_buf = content.get();
    view->d_size = packing.ch_size;
    view->d_type = ELF_T_BYTE;
  }
  auto header = section.header;
  header.sh_flags &= ~GElf_Xword{SHF_COMPRESSED};
  gelf_update_shdr(section.handle, &header);
  return content;
}

// libdw goes on without a section that it could not inflate.
bool is_still_compressed(const ElfSection& section) {
  GElf_Shdr header;
  return section.has_contents() && gelf_getshdr(section.handle, &header) != nullptr &&
         (header.sh_flags & SHF_COMPRESSED) != 0;
}

}  // namespace

DwarfFile::DwarfFile(std::optional<Part> shared, Part own)
    : shared_(std::move(shared)), own_(std::move(own)) {
  if (shared_) dwarf_setalt(get(), shared_->dwarf.get());
  const bool is_big_endian = elf().header().e_ident[EI_DATA] == ELFDATA2MSB;
  line_sections_ = {debug_section(elf(), "line"), debug_section(elf(), "line_str"),
                    debug_section(elf(), "str"), shared_ ? debug_section(shared_->elf, "str") : "",
                    is_big_endian == (std::endian::native == std::endian::big)
                        ? kernel::ByteOrder::native
                        : kernel::ByteOrder::swapped};
}

std::optional<DwarfFile::Part> DwarfFile::open_part(const std::string& path,
                                                    std::span<const char* const> unused,
                                                    const Part* twin) {
  // From the descriptor libdw learns the file's folder, where it looks for .dwo files.
  const auto file = kernel::open_regular_file(path);
  auto elf = ElfFile::borrow(file);
  if (!elf || (twin != nullptr && !is_same_file(file.status(), twin->status))) return std::nullopt;
  elf->hide_section(".gnu_debugaltlink");
  for (const char* name : unused) elf->hide_section(name);
  std::vector<std::shared_ptr<void>> inflated;
  for (const auto& section : elf->sections()) {
    inflated.push_back(inflate_in_place(
        *elf, section, twin != nullptr ? twin->inflated.at(inflated.size()) : nullptr));
  }
  errno = 0;
  std::unique_ptr<Dwarf, End> dwarf(dwarf_begin_elf(elf->get(), DWARF_C_READ, nullptr));
  elf->let_go();
  if (dwarf ? std::ranges::any_of(elf->sections(), is_still_compressed) : elf->has_dwarf()) {
    kernel::throw_if_exhausted("cannot read the debug information in " + path);
  }
  if (!dwarf) return std::nullopt;
  return Part{std::move(inflated), file.status(), std::move(*elf), std::move(dwarf)};
}

std::optional<DwarfFile> DwarfFile::open(const LocatedFiles& files,
                                         std::span<const char* const> unused) {
  auto own = open_part(files.dwarf_path(), unused);
  if (!own) return std::nullopt;
  auto shared = open_part(files.shared_debug_path, unused);

  return DwarfFile(std::move(shared), std::move(*own));
}

std::optional<DwarfFile> DwarfFile::open_twin(const LocatedFiles& files,
                                              std::span<const char* const> unused) const {
  auto own = open_part(files.dwarf_path(), unused, &own_);
  auto shared = shared_ ? open_part(files.shared_debug_path, unused, &*shared_) : std::nullopt;
  if (!own || shared.has_value() != shared_.has_value()) return std::nullopt;
  return DwarfFile(std::move(shared), std::move(*own));
}

void DwarfFile::fail_if_exhausted(const std::string& what) {
  if (exhaustion_) std::rethrow_exception(exhaustion_);
  try {
    kernel::throw_if_exhausted(what);
  } catch (const std::system_error&) {
    exhaustion_ = std::current_exception();
    throw;
  }
}

std::optional<std::uint64_t> number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value) != 0) return std::nullopt;
  return value;
}

std::string_view text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

std::string_view linkage_name_of(Dwarf_Die& entry) {
  for (const unsigned kind : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (const auto name = text_of(entry, kind); !name.empty()) return name;
  }
  return {};
}

}  // namespace perfhost::symbols
