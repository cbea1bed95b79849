#pragma once

#include <vector>

#include "support/go_image.hpp"

namespace perfhost::node {

struct Symbol {
  std::string_view name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

// Those of a 64-bit ELF file. The SDK finds one by its name, but V8 has whole families of them.
class Symbols {
 public:
  explicit Symbols(const GoImage& image);

  // Their names lack the prefix.
  std::vector<Symbol> starting_with(std::string_view prefix) const;
  // At address 0 if there is none.
  Symbol find(std::string_view name) const;

 private:
  void read(std::string_view table, std::string_view names);

  std::vector<Symbol> all_;
};

}  // namespace perfhost::node
