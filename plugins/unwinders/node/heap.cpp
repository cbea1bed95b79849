#include "unwinders/node/heap.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace perfhost::node {
namespace {

// What has been the same in every release.
constexpr int map_type = 12;
constexpr int array_start = 16;
constexpr int string_length = 12, string_start = 16, string_second = 24;
constexpr int first_nonstring_type = 128, representation_mask = 7;
constexpr int one_byte_bit = 8, uncached_bit = 16;
enum Representation : std::uint8_t { sequential, cons, external, sliced, thin = 5 };

constexpr std::int64_t most_bytes = 64 << 20;

}  // namespace

const Heap::Page* Heap::page_at(Address start) {
  constexpr std::size_t most_pages = 256;
  if (pages_.size() > most_pages) refresh();
  const auto [entry, is_new] = pages_.try_emplace(start);
  if (is_new) {
    ++reads_;
    auto page = std::make_unique_for_overwrite<Page>();
    if (memory_(start, *page)) entry->second = std::move(page);
  }
  return entry->second.get();
}

bool Heap::read(Address address, std::span<char> buffer) {
  const Address within = address % page_size;
  if (buffer.size() > page_size - within) return memory_(address, buffer);
  const auto* page = page_at(address - within);
  if (page != nullptr) std::copy_n(page->begin() + within, buffer.size(), buffer.begin());
  return page != nullptr;
}

bool Heap::is_alive() {
  return std::ranges::any_of(maps_, [this](const auto& map) { return field(map.first, 0) != 0; });
}

int Heap::type_in(Tagged map) {
  if (!is_object(map)) return -1;
  if (const auto known = maps_.find(map); known != maps_.end()) return known->second;
  const auto& types = layout_.type;
  if ((map & 2) != 0 || field<std::uint16_t>(field(map, 0), map_type) != types.map) return -1;
  const int type = field<std::uint16_t>(map, map_type);
  const std::array lasting = {types.script, types.shared,       types.scope, types.bytecode,
                              types.code,   types.instructions, types.bytes, types.trusted_bytes};
  if (std::ranges::count(lasting, type) != 0) maps_[map] = type;
  return type;
}

bool Heap::is_string(Tagged object) {
  const int type = type_of(object);
  return type >= 0 && type < first_nonstring_type;
}

Tagged Heap::element(Tagged array, int index) {
  if (index < 0 || index >= length_of(array)) return 0;
  return field(array, array_start + std::int64_t{8} * index);
}

std::optional<std::string> Heap::bytes_at(Address address, std::int64_t size) {
  if (size < 0 || size > most_bytes) return std::nullopt;
  // A wild size must not cost its memory.
  if (char last = 0; size != 0 && !read(address + static_cast<Address>(size) - 1, {&last, 1}))
    return std::nullopt;
  std::string bytes(static_cast<std::size_t>(size), '\0');
  if (size != 0 && !read(address, bytes)) return std::nullopt;
  return bytes;
}

std::string Heap::bytes_of(Tagged array) {
  const int type = type_of(array);
  if (type != layout_.type.bytes && type != layout_.type.trusted_bytes) return {};
  return bytes_at(array - 1 + array_start, length_of(array)).value_or("");
}

bool Heap::append_flat(Tagged string, int from, int length, std::u16string& text) {
  if (!is_string(string)) return false;
  const int type = type_of(string);
  Address start = string - 1 + string_start;
  if ((type & representation_mask) == external && (type & uncached_bit) == 0) {
    start = field(string, string_second);
  } else if ((type & representation_mask) != sequential) {
    return false;
  }
  const std::int64_t width = (type & one_byte_bit) != 0 ? 1 : 2;
  const auto bytes = bytes_at(start + static_cast<Address>(from * width), length * width);
  if (!bytes) return false;
  const std::size_t before = text.size();
  text.resize(before + static_cast<std::size_t>(length));
  if (width == 2) {
    std::memcpy(text.data() + before, bytes->data(), bytes->size());
  } else {
    std::ranges::transform(*bytes, text.data() + before,
                           [](char byte) { return static_cast<unsigned char>(byte); });
  }
  return true;
}

std::optional<std::u16string> Heap::text_of(Tagged string, int longest) {
  const auto whole = field<int>(string, string_length);
  if (whole < 0 || whole > longest) return std::nullopt;
  std::u16string text;
  std::vector parts = {string};
  for (int left = 4096; !parts.empty(); --left) {
    const Tagged part = parts.back();
    parts.pop_back();
    const auto length = field<int>(part, string_length);
    if (left == 0 || !is_string(part) || length > whole - std::ssize(text)) return std::nullopt;
    const int representation = type_of(part) & representation_mask;
    if (representation == cons) parts.push_back(field(part, string_second));
    if (representation == cons || representation == thin) {
      parts.push_back(field(part, string_start));
    } else if (representation == sliced ? !append_flat(field(part, string_start),
                                                       integer(part, string_second), length, text)
                                        : !append_flat(part, 0, length, text)) {
      return std::nullopt;
    }
  }
  if (std::ssize(text) != whole) return std::nullopt;
  return text;
}

std::string to_utf8(std::u16string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::uint32_t point = text[at];
    if (point >> 10 == 0x36 && at + 1 < text.size() && text[at + 1] >> 10 == 0x37) {
      point = 0x10000 + ((point & 0x3ff) << 10) + (text[++at] & 0x3ffU);
    } else if (point >> 11 == 0x1b || point < ' ') {
      point = 0xfffd;
    }
    const int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    out += static_cast<char>((more == 0 ? 0 : 0xff80U >> more) | point >> (6 * more));
    for (int left = more - 1; left >= 0; --left)
      out += static_cast<char>(0x80 | (point >> (6 * left) & 0x3f));
  }
  return out;
}

}  // namespace perfhost::node
