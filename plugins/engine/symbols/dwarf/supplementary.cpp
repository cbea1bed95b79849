#include "engine/symbols/dwarf/supplementary.hpp"

#include <dwarf.h>

#include <map>

#include "engine/symbols/dwarf/encoding.hpp"

namespace perfhost::symbols {
namespace {

void append_leb128(std::string& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

// GNU's form has the size of the unit's offsets. A reference of the other size is left a number.
std::uint64_t gnu_form_of(std::uint64_t form, bool is_wide) {
  if (form == DW_FORM_ref_sup4) return is_wide ? DW_FORM_data4 : DW_FORM_GNU_ref_alt;
  if (form == DW_FORM_ref_sup8) return is_wide ? DW_FORM_GNU_ref_alt : DW_FORM_data8;
  return form;
}

void append_abbreviations(std::string& tables, kernel::ByteReader table, bool is_wide) {
  const auto copy_number = [&] {
    const auto before = table.rest();
    const std::uint64_t number = read_leb128(table);
    tables += before.substr(0, before.size() - table.rest().size());
    return number;
  };
  while (copy_number() != 0) {
    copy_number();             // The tag.
    tables += table.bytes(1);  // Whether it has children.
    for (bool is_last = false; !is_last;) {
      const std::uint64_t name = copy_number();
      const std::uint64_t form = read_leb128(table);
      append_leb128(tables, gnu_form_of(form, is_wide));
      if (form == DW_FORM_implicit_const) copy_number();
      is_last = name == 0 && form == 0;
    }
  }
}

template <typename Word>
void store_word(char* place, std::uint64_t value, kernel::ByteOrder order) {
  const auto native = static_cast<Word>(value);
  const auto stored = kernel::load<Word>(reinterpret_cast<const char*>(&native), order);
  std::memcpy(place, &stored, sizeof(stored));
}

}  // namespace

std::optional<SupplementaryLink> SupplementaryLink::parse(std::string_view section,
                                                          kernel::ByteOrder order) try {
  if (section.empty()) return std::nullopt;
  kernel::ByteReader reader(section, order);
  if (reader.u16() != 5) return std::nullopt;
  return SupplementaryLink{read_byte(reader) != 0, std::string(read_c_string(reader)),
                           std::string(reader.bytes(read_leb128(reader)))};
} catch (const kernel::MalformedData&) {
  return std::nullopt;
}

std::optional<std::string> adopt_gnu_references(std::string& units, std::string_view abbreviations,
                                                kernel::ByteOrder order) try {
  std::string tables(abbreviations);
  std::map<std::pair<std::uint64_t, bool>, std::uint64_t> new_offsets;
  for (kernel::ByteReader section(units, order); !section.rest().empty();) {
    const std::uint32_t length = section.u32();
    const bool is_wide = length == UINT32_MAX;
    kernel::ByteReader unit(section.bytes(is_wide ? section.u64() : length), order);
    if (unit.u16() >= 5) unit.bytes(2);  // Its type, and the size of an address.
    char* field = units.data() + (unit.rest().data() - units.data());
    const std::uint64_t offset = read_word(unit, is_wide);
    const auto [entry, is_new] = new_offsets.try_emplace({offset, is_wide}, tables.size());
    if (is_new) {
      kernel::ByteReader table(abbreviations, order);
      table.bytes(offset);
      append_abbreviations(tables, table, is_wide);
    }
    if (tables.size() > 4 * abbreviations.size()) return std::nullopt;  // They overlap.
    (is_wide ? store_word<std::uint64_t> : store_word<std::uint32_t>)(field, entry->second, order);
  }
  return tables;
} catch (const kernel::MalformedData&) {
  return std::nullopt;
}

}  // namespace perfhost::symbols
