#include "engine/symbols/dwarf/split_unit.hpp"

#include <dwarf.h>

#include <array>

#include "engine/symbols/dwarf/encoding.hpp"

namespace perfhost::symbols {
namespace {

std::string_view bytes_from(std::string_view section, std::optional<std::uint64_t> offset) {
  return section.substr(std::min<std::uint64_t>(offset.value_or(0), section.size()));
}

}  // namespace

std::uint64_t split_id_of(Dwarf_Die& unit) {
  std::uint64_t id = 0;
  dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
  return id;
}

SplitUnit::SplitUnit(const Source& source, std::string_view addresses)
    : source_(source),
      dwarf_(*source.file,
             std::to_array<SectionDwarf::Section>({{"info", source.sections.entries},
                                                   {"abbrev", source.sections.abbreviations},
                                                   {"str_offsets", source.sections.string_offsets},
                                                   {"str", source.strings},
                                                   {"addr", addresses}})),
      ranges_{.addresses = addresses, .order = source.file->byte_order()} {}

std::unique_ptr<SplitUnit> SplitUnit::open(const Source& source, const DwarfFile& program,
                                           Dwarf_Die& skeleton) {
  auto first_address = number_of(skeleton, DW_AT_addr_base);
  if (!first_address) first_address = number_of(skeleton, DW_AT_GNU_addr_base);
  auto unit = std::make_unique<SplitUnit>(
      source, bytes_from(program.elf().debug_bytes("addr"), first_address));
  if (!unit->find_root(split_id_of(skeleton))) return nullptr;
  unit->find_range_lists(program, skeleton);
  return unit;
}

bool SplitUnit::find_root(std::uint64_t id) {
  Dwarf_CU* unit = nullptr;
  while (dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &root_, nullptr) == 0) {
    if (dwarf_tag(&root_) == DW_TAG_compile_unit && split_id_of(root_) == id) return true;
  }
  return false;
}

void SplitUnit::find_range_lists(const DwarfFile& program, Dwarf_Die& skeleton) {
  Dwarf_Half version = 0;
  std::uint8_t address_size = 0;
  std::uint8_t offset_size = 0;
  dwarf_cu_info(root_.cu, &version, nullptr, nullptr, nullptr, nullptr, &address_size,
                &offset_size);
  ranges_.is_dwarf_5 = version >= 5;
  ranges_.has_wide_addresses = address_size == 8;
  ranges_.has_wide_offsets = offset_size == 8;
  if (dwarf_lowpc(&skeleton, &ranges_.base) != 0) ranges_.base = 0;
  if (!ranges_.is_dwarf_5) {
    ranges_.lists =
        bytes_from(program.elf().debug_bytes("ranges"), number_of(skeleton, DW_AT_GNU_ranges_base));
  } else if (source_.sections.range_lists.empty()) {  // GCC before 11 left them in the program.
    ranges_.lists = program.elf().debug_bytes("rnglists");
    ranges_.table = number_of(skeleton, DW_AT_rnglists_base).value_or(UINT64_MAX);
  } else {
    ranges_.lists = source_.sections.range_lists;
    ranges_.table = ranges_.has_wide_offsets ? 20 : 12;  // The size of their header.
  }
}

std::optional<std::vector<AddressRange>> SplitUnit::listed_ranges(Dwarf_Die& entry) const try {
  Dwarf_Attribute list;
  if (dwarf_attr(&entry, DW_AT_ranges, &list) == nullptr) return std::nullopt;
  const auto entries = source_.sections.entries;
  kernel::ByteReader value(entries, ranges_.order);
  value.bytes(static_cast<std::uint64_t>(reinterpret_cast<char*>(list.valp) - entries.data()));
  return list.form == DW_FORM_rnglistx
             ? ranges_.at_index(read_leb128(value))
             : ranges_.at_offset(read_word(value, ranges_.has_wide_offsets));
} catch (const kernel::MalformedData&) {
  return std::vector<AddressRange>();
}

}  // namespace perfhost::symbols
