#include "engine/symbols/dwarf/range_lists.hpp"

#include <dwarf.h>

#include "engine/symbols/dwarf/encoding.hpp"

namespace perfhost::symbols {
namespace {

std::uint64_t word_at_index(kernel::ByteReader table, std::uint64_t index, bool is_wide) {
  table.bytes(std::min<std::uint64_t>(index, table.rest().size()) * (is_wide ? 8 : 4));
  return read_word(table, is_wide);
}

void read_early_list(const RangeLists& unit, kernel::ByteReader list,
                     std::vector<AddressRange>& ranges) {
  const std::uint64_t sets_base = unit.has_wide_addresses ? UINT64_MAX : UINT32_MAX;
  for (std::uint64_t base = unit.base;;) {
    const std::uint64_t first = read_word(list, unit.has_wide_addresses);
    const std::uint64_t second = read_word(list, unit.has_wide_addresses);
    if (first == 0 && second == 0) return;
    if (first == sets_base) {
      base = second;
    } else {
      ranges.push_back({base + first, base + second});
    }
  }
}

void read_range_list(const RangeLists& unit, kernel::ByteReader list,
                     std::vector<AddressRange>& ranges) {
  const auto direct = [&] { return read_word(list, unit.has_wide_addresses); };
  const auto indexed = [&] {
    return word_at_index({unit.addresses, unit.order}, read_leb128(list), unit.has_wide_addresses);
  };
  for (std::uint64_t base = unit.base;;) {
    switch (const std::uint8_t kind = read_byte(list)) {
      case DW_RLE_base_address:
        base = direct();
        break;
      case DW_RLE_base_addressx:
        base = indexed();
        break;
      case DW_RLE_offset_pair:
        ranges.push_back({base + read_leb128(list), base + read_leb128(list)});
        break;
      case DW_RLE_start_end:
        ranges.push_back({direct(), direct()});
        break;
      case DW_RLE_startx_endx:
        ranges.push_back({indexed(), indexed()});
        break;
      case DW_RLE_start_length:
      case DW_RLE_startx_length: {
        const std::uint64_t start = kind == DW_RLE_start_length ? direct() : indexed();
        ranges.push_back({start, start + read_leb128(list)});
        break;
      }
      default:
        return;
    }
  }
}

}  // namespace

std::vector<AddressRange> RangeLists::at_offset(std::uint64_t offset) const {
  std::vector<AddressRange> ranges;
  try {
    kernel::ByteReader list(lists, order);
    list.bytes(offset);
    (is_dwarf_5 ? read_range_list : read_early_list)(*this, list, ranges);
  } catch (const kernel::MalformedData&) {
    return ranges;
  }
  return ranges;
}

std::vector<AddressRange> RangeLists::at_index(std::uint64_t index) const try {
  kernel::ByteReader offsets(lists, order);
  offsets.bytes(table);
  return at_offset(table + word_at_index(offsets, index, has_wide_offsets));
} catch (const kernel::MalformedData&) {
  return {};
}

}  // namespace perfhost::symbols
