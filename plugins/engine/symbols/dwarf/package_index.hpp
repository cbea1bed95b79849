#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "abi/bytes.hpp"

namespace perfhost::symbols {

// What a split unit's entries are read with, but for the strings, which a package's units share.
struct SplitSections {
  std::string_view entries;
  std::string_view abbreviations;
  std::string_view string_offsets;
  std::string_view range_lists;
};

// One unit's parts of a package's sections, as its `.debug_cu_index` gives them, in GNU's version 2
// or in DWARF 5. Nothing if the unit is not listed, or the index is damaged.
std::optional<SplitSections> find_in_package(std::string_view index, kernel::ByteOrder order,
                                             const SplitSections& whole, std::uint64_t unit_id);

}  // namespace perfhost::symbols
