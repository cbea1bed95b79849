#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost {

// The little of an ELF image that Go's table needs, for plugins that do not link libelf. Addresses
// are those of link time. A read outside the bytes gives 0, or nothing.
class GoImage {
 public:
  static std::optional<GoImage> of(std::string_view bytes);

  std::size_t pointer_size() const { return pointer_size_; }

  // In the file's byte order.
  std::uint64_t number(std::string_view bytes, std::uint64_t at, std::size_t size) const;
  std::uint32_t u32(std::string_view bytes, std::uint64_t at) const {
    return static_cast<std::uint32_t>(number(bytes, at, 4));
  }
  std::uint64_t word(std::string_view bytes, std::uint64_t at) const {
    return number(bytes, at, pointer_size_);
  }
  // A word that the loader may relocate. `bytes` are a part of the image.
  std::uint64_t pointer(std::string_view bytes, std::uint64_t at) const;
  // lld leaves such words 0 in the file. Returns whether there are any.
  bool read_relocations();

  std::optional<std::uint64_t> address_of(std::uint64_t offset) const;
  // To the end of the segment.
  std::string_view bytes_at(std::uint64_t address) const;

  bool has_sections() const { return !section_headers_.empty(); }
  std::string_view section(std::string_view name) const;
  std::vector<std::string_view> writable_segments() const;

 private:
  struct Segment {
    std::uint64_t offset;
    std::uint64_t address;
    std::string_view bytes;
    bool is_writable;
  };

  GoImage() = default;
  void read_segments();
  void find_sections();
  std::string_view contents_of(std::string_view section_header) const;

  std::string_view bytes_;
  std::size_t pointer_size_ = 8;
  bool is_big_endian_ = false;
  std::vector<Segment> segments_;
  std::string_view dynamic_;
  std::string_view section_headers_;
  std::string_view section_names_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> relocations_;  // Addresses and values.
};

// As much of that part as there is.
inline std::string_view clipped(std::string_view bytes, std::uint64_t at,
                                std::uint64_t size = UINT64_MAX) {
  if (at >= bytes.size()) return {};
  return bytes.substr(at, size < bytes.size() ? size : bytes.size());
}

// Empty unless a NUL ends it.
inline std::string_view c_string_at(std::string_view bytes, std::uint64_t at) {
  const auto rest = clipped(bytes, at);
  const auto end = rest.find('\0');
  return end != std::string_view::npos ? rest.substr(0, end) : std::string_view();
}

}  // namespace perfhost
