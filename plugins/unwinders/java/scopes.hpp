#pragma once

#include "unwinders/java/code_cache.hpp"

namespace perfhost::java {

// A place in a method that may have been inlined.
struct Scope {
  Address method = 0;
  std::uint32_t bytecode_index = 0;

  bool operator==(const Scope&) const = default;
};

using Position = std::vector<Scope>;  // The outermost comes first.

// The positions that a compiler has recorded for its calls and safepoints: HotSpot's PcDescs, which
// are called marks here. A call's mark is at its return address.
class Scopes {
 public:
  Scopes() = default;  // With no marks.
  Scopes(const Memory& memory, const Layout& layout, const Blob& blob);

  bool is_empty() const { return marks_.empty(); }
  bool has_mark(Address address) const { return find(address) != nullptr; }
  Position position_at(const Layout& layout, Address mark) const;  // Never empty.

 private:
  struct Mark {
    std::uint32_t code_offset;
    std::uint32_t scope_offset;
  };

  const Mark* find(Address address) const;
  void keep_safepoints(const Memory& memory, const Layout& layout, Address oop_maps);

  Address code_ = 0;
  std::vector<Mark> marks_;
  std::string scopes_;
  std::string metadata_;
};

}  // namespace perfhost::java
