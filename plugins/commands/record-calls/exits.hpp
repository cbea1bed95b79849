// Finds the instructions by which a function returns. A return probe would spare this, but it
// replaces the return address: that aborts a C++ exception, crashes Go and coroutines, cuts every
// stack that is unwound through it, and misses calls more than 64 deep.
#pragma once

#include <map>

#include "loaded_files.hpp"

namespace perfhost::calls {

struct CodeAddress {
  LoadedFile* file;
  std::uint64_t address;

  auto operator<=>(const CodeAddress&) const = default;
};

using RolesByAddress = std::map<CodeAddress, std::uint32_t>;

// Follows tail calls, also into other files. Throws Error if an entry's code cannot be read safely.
RolesByAddress find_exits(LoadedFiles& files, std::span<const CodeAddress> entries);

}  // namespace perfhost::calls
