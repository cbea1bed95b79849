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

// The positions that a compiler has recorded for some addresses of its code: HotSpot's PcDescs.
// Here they are called marks. A call's mark is at its return address.
class Scopes {
 public:
  Scopes() = default;  // With no marks.
  Scopes(const Memory& memory, const Layout& layout, const Blob& blob);

  bool has_mark(Address address) const { return next_mark(address) == address; }
  std::optional<Address> next_mark(Address from) const;
  Position position_at(const Layout& layout, Address mark) const;

  // With -XX:+DebugNonSafepoints, each mark stands for all the code since the one before.
  bool covers_all_code() const { return covers_all_code_; }

 private:
  struct Mark {
    std::uint32_t code_offset;
    std::uint32_t scope_offset;
  };

  const Mark* first_from(Address address) const;

  Address code_ = 0;
  std::vector<Mark> marks_;
  std::string scopes_;
  std::string metadata_;
  bool covers_all_code_ = false;
};

}  // namespace perfhost::java
