#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "abi/bytes.hpp"

namespace perfhost::symbols {

struct AddressRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

// The range lists of a split unit. They count from an address that only its skeleton has, and libdw
// cannot be told of a skeleton. Of a damaged list, these give what comes before the damage.
struct RangeLists {
  std::vector<AddressRange> at_offset(std::uint64_t offset) const;
  std::vector<AddressRange> at_index(std::uint64_t index) const;

  std::string_view lists;      // Of `.debug_rnglists`, or before DWARF 5 of `.debug_ranges`.
  std::uint64_t table = 0;     // Where in those the offsets of the lists are, by index.
  std::string_view addresses;  // The unit's part of `.debug_addr`.
  std::uint64_t base = 0;
  bool is_dwarf_5 = true;
  bool has_wide_addresses = true;
  bool has_wide_offsets = false;
  kernel::ByteOrder order = kernel::ByteOrder::native;
};

}  // namespace perfhost::symbols
