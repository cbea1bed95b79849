#pragma once

#include "unwinders/node/builtins.hpp"
#include "unwinders/node/layout.hpp"

namespace perfhost::node {

// What the ELF file that holds V8 tells of it.
struct Runtime {
  // Throws std::runtime_error, with the reason, for a build that cannot be read.
  explicit Runtime(std::string_view bytes);

  GoImage image;
  Layout layout;
  Builtins builtins;

 private:
  explicit Runtime(const GoImage& elf) : Runtime(elf, Symbols(elf)) {}
  Runtime(GoImage elf, const Symbols& symbols);
};

}  // namespace perfhost::node
