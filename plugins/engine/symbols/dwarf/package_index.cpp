#include "engine/symbols/dwarf/package_index.hpp"

namespace perfhost::symbols {
namespace {

// The row of a unit, from 1, or 0. `ids` is a hash table, and `rows` has a word for each slot.
std::uint32_t row_of_unit(kernel::Words ids, std::string_view rows, kernel::ByteOrder order,
                          std::uint64_t id) {
  const std::uint64_t mask = ids.size() - 1;
  std::uint64_t slot = id & mask;
  for (std::size_t left = ids.size(); left != 0; --left) {
    const auto row = kernel::load<std::uint32_t>(&rows[4 * slot], order);
    if (row == 0 || ids[slot] == id) return row;
    slot = (slot + (id >> 32 | 1)) & mask;
  }
  return 0;
}

std::string_view SplitSections::* section_of_column(std::uint32_t column, bool is_dwarf_5) {
  switch (column) {
    case 1:
      return &SplitSections::entries;
    case 3:
      return &SplitSections::abbreviations;
    case 6:
      return &SplitSections::string_offsets;
    case 8:
      return is_dwarf_5 ? &SplitSections::range_lists : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

std::optional<SplitSections> find_in_package(std::string_view index, kernel::ByteOrder order,
                                             const SplitSections& whole,
                                             std::uint64_t unit_id) try {
  constexpr std::uint64_t most_columns = 64;
  kernel::ByteReader reader(index, order);
  const bool is_dwarf_5 = kernel::ByteReader(reader).u16() == 5;
  if (reader.u32() != 2 && !is_dwarf_5) return std::nullopt;
  const std::uint64_t column_count = reader.u32();
  const std::uint64_t row_count = reader.u32();
  const auto ids = reader.words(reader.u32());
  const std::uint64_t row = row_of_unit(ids, reader.bytes(4 * ids.size()), order, unit_id);
  if (row == 0 || row > row_count || column_count > most_columns) return std::nullopt;

  const std::uint64_t row_size = 4 * column_count;
  const auto row_of_next_table = [&] {
    return kernel::ByteReader(reader.bytes(row_count * row_size).substr((row - 1) * row_size),
                              order);
  };
  kernel::ByteReader columns(reader.bytes(row_size), order);
  auto offsets = row_of_next_table();
  auto sizes = row_of_next_table();
  SplitSections parts;
  while (!columns.rest().empty()) {
    const auto section = section_of_column(columns.u32(), is_dwarf_5);
    const std::uint32_t offset = offsets.u32();
    const std::uint32_t size = sizes.u32();
    if (section == nullptr) continue;
    kernel::ByteReader all(whole.*section, order);
    all.bytes(offset);
    parts.*section = all.bytes(size);
  }
  return parts;
} catch (const kernel::MalformedData&) {
  return std::nullopt;
}

}  // namespace perfhost::symbols
