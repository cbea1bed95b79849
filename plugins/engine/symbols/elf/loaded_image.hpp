#pragma once

#include "engine/symbols/elf/elf_file.hpp"

namespace perfhost::symbols {

// Bytes, and the link-time address of the first.
struct Region {
  std::uint64_t address = 0;
  std::string_view bytes;

  bool holds(std::uint64_t place) const { return place - address < bytes.size(); }
};

// A file as the loader sees it, by its program headers alone. Any thread may ask.
class LoadedImage {
 public:
  LoadedImage() = default;
  explicit LoadedImage(const ElfFile& file);  // It must outlive this.

  std::string_view whole_file() const { return whole_file_; }
  const GElf_Ehdr& header() const { return header_; }
  std::size_t pointer_size() const { return header_.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8; }

  // The first segment of that type, or an empty region.
  Region segment(std::uint32_t type) const;
  std::vector<Region> code_segments() const;

  // Each goes to the end of its segment.
  std::string_view bytes_at(std::uint64_t address) const { return loaded_at(address, 0); }
  std::string_view code_at(std::uint64_t address) const { return loaded_at(address, PF_X); }

  // Of up to 8 bytes, in the file's byte order.
  std::uint64_t number_in(std::string_view bytes) const;

 private:
  struct Segment {
    std::uint32_t type;
    std::uint32_t flags;
    Region region;
  };

  std::string_view loaded_at(std::uint64_t address, std::uint32_t flags) const;

  std::string_view whole_file_;
  GElf_Ehdr header_{};
  std::vector<Segment> segments_;
};

// False for a file that has lost its section headers, as by `sstrip`.
bool has_loaded_sections(const ElfFile& file);

}  // namespace perfhost::symbols
