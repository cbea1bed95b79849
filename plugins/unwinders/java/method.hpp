#pragma once

#include <optional>
#include <vector>

#include "unwinders/java/layout.hpp"

namespace perfhost::java {

class Method {
 public:
  Method(const Memory& memory, const Layout& layout, Address address);
  bool operator==(const Method&) const = default;

  // One read. It cannot tell this from a like method of a class that has taken its class's place.
  bool is_still_there(const Memory& memory, const Layout& layout) const;

  const std::string& name() const { return name_; }  // Such as java.util.TreeMap.put.
  const std::string& path() const { return path_; }  // Such as java/util/TreeMap.java, or empty.

  bool is_native() const { return head_.code_size == 0; }
  std::optional<std::uint32_t> index_of(Address bytecode) const;
  std::uint32_t line_at(std::uint32_t bytecode_index) const;  // 0 if it has none.

  // A loop is entered at its head, or at the test that leaves it.
  enum class InLoop : std::uint8_t { no, inside, at_entry };
  InLoop loop_at(const Memory& memory, std::uint32_t bytecode_index) const;

 private:
  // The part of a ConstMethod that does not change.
  struct Head {
    Address constants;
    std::uint32_t words;
    std::uint16_t code_size;
    std::uint16_t name_index;
    bool has_lines;

    bool operator==(const Head&) const = default;
  };
  struct Line {
    std::uint32_t first_index;
    std::uint32_t number;

    bool operator==(const Line&) const = default;
  };

  Head read_head(const Memory& memory, const Layout& layout) const;
  void read_names(const Memory& memory, const Layout& layout);
  void read_lines(const Memory& memory, const Layout& layout);

  Address const_method_;
  Address code_;
  Head head_;
  std::string name_;
  std::string path_;
  std::vector<Line> lines_;
};

}  // namespace perfhost::java
