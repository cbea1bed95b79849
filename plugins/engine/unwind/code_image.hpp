#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/symbols/elf/elf_file.hpp"

namespace perfhost::unwind {

// A little-endian program as it is loaded, by link-time address.
class CodeImage {
 public:
  struct Segment {
    std::uint64_t address = 0;
    std::string_view bytes;
    bool is_code = false;
    bool has_pointers = true;  // Constants have none in a file that may be loaded anywhere.
  };

  // What the dynamic linker puts in a slot of the global offset table.
  struct Slot {
    std::uint64_t address = 0;
    std::uint64_t function = 0;  // 0 if it is in another file.
    const char* name = "";
  };

  // The file, or the bytes, must outlive it.
  explicit CodeImage(const symbols::ElfFile& file);
  CodeImage(std::vector<Segment> segments, std::uint64_t entry)
      : segments_(std::move(segments)), entry_(entry) {}

  const std::vector<Segment>& segments() const { return segments_; }
  std::uint64_t entry() const { return entry_; }
  // What 32-bit x86 code adds its offsets to. 0 if it is not known.
  std::uint64_t offset_table() const { return offset_table_; }

  bool has(std::uint64_t address) const { return segment_at(address) != nullptr; }
  bool is_code(std::uint64_t address) const {
    const auto* segment = segment_at(address);
    return segment != nullptr && segment->is_code;
  }
  // These run to the end of the segment, and are empty outside any.
  std::string_view bytes_at(std::uint64_t address) const;
  std::string_view code_at(std::uint64_t address) const;
  // Up to so many bytes of code that end at the address.
  std::string_view code_before(std::uint64_t address, std::size_t most) const;
  std::optional<std::uint64_t> number_at(std::uint64_t address, unsigned size) const;

  // Both read whole tables.
  std::vector<std::uint64_t> function_symbols() const;
  std::vector<Slot> slots() const;

 private:
  void add_segment(const Segment& segment);
  const Segment* segment_at(std::uint64_t address) const {
    for (const auto& segment : segments_) {
      if (address - segment.address < segment.bytes.size()) return &segment;
    }
    return nullptr;
  }

  const symbols::ElfFile* file_ = nullptr;
  std::vector<Segment> segments_;
  std::uint64_t entry_ = 0;
  std::uint64_t offset_table_ = 0;
};

}  // namespace perfhost::unwind
