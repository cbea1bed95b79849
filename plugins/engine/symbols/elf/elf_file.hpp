#pragma once

#include <gelf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/symbols/elf/compressed_section.hpp"
#include "os/file_descriptor.hpp"

namespace perfhost::symbols {

struct ElfSection {
  Elf_Scn* handle;
  GElf_Shdr header;
  std::string_view name;

  Elf* file = nullptr;
  const ElfSection* strings = nullptr;  // Of a table of symbols.
  mutable std::optional<SectionContents> replacement;

  // These two inflate a compressed section, which libelf and libdw then see that way too. `header`
  // stays as the file has it. They give nothing if it is damaged.
  Elf_Data* data() const;
  std::string_view bytes() const;
  void replace_contents(SectionContents contents) const;

  bool has_contents() const { return header.sh_type != SHT_NOBITS && header.sh_size != 0; }
  bool is_compressed() const {
    return (header.sh_flags & SHF_COMPRESSED) != 0 || name.starts_with(".zdebug_");
  }
  bool is_dwarf() const { return name.starts_with(".debug_") || name.starts_with(".zdebug_"); }
};

// Converts offsets in a file to the link-time addresses that its tables use.
class LoadSegments {
 public:
  void add(const GElf_Phdr& segment) { segments_.push_back(segment); }
  std::optional<std::uint64_t> address_of(std::uint64_t offset) const;
  std::span<const GElf_Phdr> all() const { return segments_; }

 private:
  std::vector<GElf_Phdr> segments_;
};

// libelf fills its caches without locks, so each thread that needs a file opens its own.
class ElfFile {
 public:
  // Nothing if it is not an ELF file. With an offset, it is the image that starts there, whose own
  // offsets count from there.
  static std::optional<ElfFile> open(const kernel::FileDescriptor& file, std::uint64_t offset = 0);
  static std::optional<ElfFile> open(const std::string& path, std::uint64_t offset = 0);
  // The file must stay open until `let_go`.
  static std::optional<ElfFile> borrow(const kernel::FileDescriptor& file,
                                       std::uint64_t offset = 0);
  static std::optional<ElfFile> from_memory(std::string_view image);

  // A recording can name more files than we may keep open.
  void let_go() const { elf_cntl(get(), ELF_C_FDDONE); }

  Elf* get() const { return elf_.get(); }
  const GElf_Ehdr& header() const { return header_; }
  std::span<const ElfSection> sections() const { return sections_; }  // By index.
  const ElfSection* section(std::string_view name) const;
  // These two take what follows ".debug_" or ".zdebug_" in its name.
  const ElfSection* debug_section(const std::string& name) const;
  std::string_view debug_bytes(const std::string& name) const;
  bool has_dwarf() const;
  kernel::ByteOrder byte_order() const;

  // Keeps libdw from seeing a section, and so from inflating it.
  void hide_section(const ElfSection& section);
  // Gives back the memory of what has been read. It is read again if needed.
  void release_pages() const;

  LoadSegments load_segments() const;
  std::string build_id() const;  // Raw bytes, or empty.

 private:
  struct End {
    void operator()(Elf* elf) const;
  };

  ElfFile() = default;
  static std::optional<ElfFile> adopt(Elf* elf, std::shared_ptr<void> image);
  static std::optional<ElfFile> map_image(const kernel::FileDescriptor& file, std::uint64_t offset);

  std::shared_ptr<void> image_;  // If libelf has not mapped it.
  bool is_inner_ = false;
  std::unique_ptr<Elf, End> elf_;
  GElf_Ehdr header_{};
  std::vector<ElfSection> sections_;
};

}  // namespace perfhost::symbols
