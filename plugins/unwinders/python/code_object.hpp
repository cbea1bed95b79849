#pragma once

#include <string>
#include <vector>

#include "layout.hpp"

namespace perfhost::python {

// A function, a class's body or a module, out of the bytes that were copied of its code object.
class CodeObject {
 public:
  // Nothing if those make no sense.
  static std::optional<CodeObject> parse(const Layout& layout, const perfhost_listed_code& code);

  // For a frame of this code. 0 if it is not known.
  std::uint32_t line_of(const Layout& layout, const perfhost_listed_frame& frame) const;

  std::string name;
  std::string path;
  std::uint32_t first_line = 0;

 private:
  struct Range {
    std::uint32_t end;  // In bytes of bytecode.
    std::uint32_t line;
  };

  void add_range(std::uint32_t length, std::uint32_t line);
  void read_pairs(std::string_view table, bool has_lengths);
  void read_locations(std::string_view table);

  std::vector<Range> ranges_;
};

}  // namespace perfhost::python
