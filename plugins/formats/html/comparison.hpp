#pragma once

#include "content.hpp"

namespace perfhost::html {

// Makes one function of those that are the same in several builds, and of the parts and copies that
// a compiler made of one. Returns the new id of each.
std::vector<std::uint32_t> match_functions(std::vector<FunctionEntry>& functions,
                                           std::span<const FileEntry> files);

}  // namespace perfhost::html
