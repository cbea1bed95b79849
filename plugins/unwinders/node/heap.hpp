#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

#include "unwinders/node/layout.hpp"

namespace perfhost::node {

using Address = std::uint64_t;
// A small integer, or the address of an object plus 1, or plus 3 for a weak reference.
using Tagged = std::uint64_t;
// Reads all of the buffer from a process, as it is now.
using Memory = std::function<bool(Address, std::span<char>)>;
// The instance types of those maps that never move or die.
using KnownMaps = std::unordered_map<Tagged, int>;

constexpr Address page_size = 4096;

inline bool is_object(Tagged value) { return (value & 5) == 1 && value >> 47 == 0; }
inline std::optional<int> small_integer(Tagged value) {
  if (static_cast<std::uint32_t>(value) != 0) return std::nullopt;
  return static_cast<std::int32_t>(value >> 32);
}

// One brief look at the heap of a running process. Any pointer may be stale, so a read that fails
// gives 0, and a reader checks the type of whatever it follows.
class Heap {
 public:
  Heap(const Layout& layout, Memory memory, KnownMaps& maps)
      : layout_(layout), memory_(std::move(memory)), maps_(maps) {}

  const Layout& layout() const { return layout_; }

  bool read(Address address, std::span<char> buffer);
  // Later reads see what has changed since.
  void refresh() { pages_.clear(); }
  // Whether the process can still be read, if it ever could.
  bool is_alive();
  // How many pages it has asked for.
  std::size_t reads() const { return reads_; }

  template <typename Value = Tagged>
  Value field(Tagged object, std::int64_t offset) {
    Value value{};
    const Address address = (object & ~Tagged{3}) + static_cast<Address>(offset);
    const bool is_read =
        is_object(object) && read(address, {reinterpret_cast<char*>(&value), sizeof(value)});
    return is_read ? value : Value{};
  }
  int integer(Tagged object, std::int64_t offset) {
    return small_integer(field(object, offset)).value_or(0);
  }

  // -1 if it is no object, or no map.
  int type_of(Tagged object) { return type_in(field(object, 0)); }
  int type_in(Tagged map);
  // It, as a strong reference, if it has that type. Or else 0.
  Tagged as(int type, Tagged object) { return type_of(object) == type ? object & ~Tagged{2} : 0; }
  bool is_string(Tagged object);

  // Of any kind of FixedArray.
  int length_of(Tagged array) { return integer(array, 8); }
  Tagged element(Tagged array, int index);
  // Of any kind of ByteArray.
  std::string bytes_of(Tagged array);
  std::optional<std::string> bytes_at(Address address, std::int64_t size);
  std::optional<std::u16string> text_of(Tagged string, int longest);

 private:
  using Page = std::array<char, page_size>;

  const Page* page_at(Address start);
  bool append_flat(Tagged string, int from, int length, std::u16string& text);

  const Layout& layout_;
  Memory memory_;
  KnownMaps& maps_;
  std::unordered_map<Address, std::unique_ptr<Page>> pages_;
  std::size_t reads_ = 0;
};

std::string to_utf8(std::u16string_view text);

}  // namespace perfhost::node
