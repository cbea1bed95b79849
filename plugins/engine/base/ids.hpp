#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/ids.hpp"

namespace perfhost {

// The number of one kind of thing. It reads as an integer, as the SDK has it, but only an explicit
// conversion makes one, and no other kind's compares with it.
template <typename Kind>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::size_t number) : number_(static_cast<std::uint32_t>(number)) {}

  template <typename Other>
  Id(Id<Other>) = delete;

  static constexpr Id none() { return Id(no_id); }

  constexpr operator std::uint32_t() const { return number_; }

  constexpr Id& operator++() {
    ++number_;
    return *this;
  }

  template <typename Other>
    requires(!std::is_same_v<Kind, Other>)
  bool operator==(Id<Other>) const = delete;

  friend std::size_t hash_value(Id id) { return id.number_; }

 private:
  std::uint32_t number_ = 0;
};

using ThreadId = Id<struct ThreadKind>;
using FileId = Id<struct FileKind>;
using LocationId = Id<struct LocationKind>;
using StackId = Id<struct StackKind>;
using SymbolId = Id<struct SymbolKind>;
using FunctionId = Id<struct FunctionKind>;

constexpr FileId unknown_file(0);
constexpr StackId no_stack(0);

// Values that only their own kind of id finds.
template <typename Key, typename Values>
class IdTable : public Values {
 public:
  using Value = typename Values::value_type;

  Value& operator[](Key id) { return Values::operator[](id); }
  const Value& operator[](Key id) const { return Values::operator[](id); }

  Key next_id() const { return Key(Values::size()); }

  Key add(Value value) {
    Values::push_back(std::move(value));
    return Key(Values::size() - 1);
  }
};

// A column of ids, as the SDK takes it.
template <typename Kind>
const std::uint32_t* numbers_of(const Id<Kind>* ids) {
  static_assert(sizeof(Id<Kind>) == sizeof(std::uint32_t));
  return reinterpret_cast<const std::uint32_t*>(ids);
}

}  // namespace perfhost
