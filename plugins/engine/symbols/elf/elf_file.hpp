#pragma once

#include <gelf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/file_descriptor.hpp"

namespace perfhost::symbols {

struct ElfSection {
  Elf_Scn* handle;
  GElf_Shdr header;
  std::string_view name;

  Elf_Data* data() const;
  std::string_view bytes() const;
  bool has_contents() const { return header.sh_type != SHT_NOBITS && header.sh_size != 0; }
};

// Converts offsets in a file to the link-time addresses that its tables use.
class LoadSegments {
 public:
  void add(const GElf_Phdr& segment) { segments_.push_back(segment); }
  std::optional<std::uint64_t> address_of(std::uint64_t offset) const;

 private:
  std::vector<GElf_Phdr> segments_;
};

// libelf fills its caches without locks, so each thread that needs a file opens its own.
class ElfFile {
 public:
  // Nothing if it is not an ELF file.
  static std::optional<ElfFile> open(const kernel::FileDescriptor& file);
  static std::optional<ElfFile> open(const std::string& path);
  // The file must stay open until `let_go`.
  static std::optional<ElfFile> borrow(const kernel::FileDescriptor& file);
  static std::optional<ElfFile> from_memory(std::string_view image);

  // A recording can name more files than we may keep open.
  void let_go() const { elf_cntl(get(), ELF_C_FDDONE); }

  Elf* get() const { return elf_.get(); }
  const GElf_Ehdr& header() const { return header_; }
  std::span<const ElfSection> sections() const { return sections_; }  // By index.
  const ElfSection* section(std::string_view name) const;
  bool has_dwarf() const;

  // Keeps libdw from seeing a section, and so from inflating it.
  void hide_section(std::string_view name);
  // Gives back the memory of what has been read. It is read again if needed.
  void release_pages() const;

  LoadSegments load_segments() const;
  std::string build_id() const;  // Raw bytes, or empty.

 private:
  struct End {
    void operator()(Elf* elf) const;
  };

  ElfFile() = default;
  static std::optional<ElfFile> adopt(Elf* elf, std::vector<char> image);

  std::vector<char> image_;  // If it is not from a file.
  std::unique_ptr<Elf, End> elf_;
  GElf_Ehdr header_{};
  std::vector<ElfSection> sections_;
};

}  // namespace perfhost::symbols
