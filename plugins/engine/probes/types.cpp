#include "engine/probes/types.hpp"

#include <fmt/format.h>

#include <bit>

namespace perfhost::probes {
namespace {

constexpr int deepest_type = 16;

std::string name_of(const std::optional<Entry>& type, int depth) {
  if (!type || depth > deepest_type) return "void";
  const auto inner = [&] { return name_of(type->reference(DW_AT_type), depth + 1); };
  const auto name = type->name().empty() ? "(anonymous)" : type->name();
  switch (type->tag()) {
    case DW_TAG_pointer_type:
    case DW_TAG_array_type:
      return inner() + (type->tag() == DW_TAG_pointer_type ? "*" : "[]");
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      return inner() + "&";
    case DW_TAG_structure_type:
      return fmt::format("struct {}", name);
    case DW_TAG_union_type:
      return fmt::format("union {}", name);
    case DW_TAG_enumeration_type:
      return fmt::format("enum {}", name);
    case DW_TAG_subroutine_type:
      return "(function_type)";
    default:  // A qualifier has no name, and is left out.
      return type->name().empty() ? inner() : std::string(name);
  }
}

std::optional<std::uint64_t> bit_offset_of(const Entry& member) {
  if (const auto bits = member.number(DW_AT_data_bit_offset)) return bits;
  if (!member.has_own(DW_AT_data_member_location)) return 0;
  const auto bytes = member.number(DW_AT_data_member_location);
  if (!bytes) return std::nullopt;  // A virtual base.
  const auto from_top = member.number(DW_AT_bit_offset);
  if (!from_top) return 8 * *bytes;
  // Before DWARF 5, bits are counted from the most significant one.
  return 8 * (*bytes + member.number(DW_AT_byte_size).value_or(0)) - *from_top -
         member.number(DW_AT_bit_size).value_or(0);
}

std::optional<Member> search_record(const Entry& record, std::string_view name, int depth) {
  std::optional<Member> inherited;
  for (const auto& child : record.children()) {
    const bool is_part = child.tag() == DW_TAG_member || child.tag() == DW_TAG_inheritance;
    const auto offset =
        is_part && !child.has_own(DW_AT_declaration) ? bit_offset_of(child) : std::nullopt;
    if (!offset) continue;
    if (child.name() == name) return Member{child, *offset};
    const auto type = plain_type_of(child);
    if (inherited || !child.name().empty() || !type || depth > deepest_type) continue;
    inherited = search_record(*type, name, depth + 1);
    if (inherited) inherited->bit_offset += *offset;
  }
  return inherited;
}

}  // namespace

std::optional<Entry> plain_type_of(const Entry& entry) {
  const auto type = entry.reference(DW_AT_type);
  Dwarf_Die plain;
  if (!type || dwarf_peel_type(type->get(), &plain) != 0) return std::nullopt;
  return Entry(plain);
}

std::uint64_t size_of(const Entry& type) {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(type.get(), &size) == 0 ? size : 0;
}

bool is_reference(const Entry& type) {
  return type.tag() == DW_TAG_reference_type || type.tag() == DW_TAG_rvalue_reference_type;
}

bool is_record(const Entry& type) {
  const int tag = type.tag();
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

std::string type_name_of(const Entry& entry) { return name_of(entry.reference(DW_AT_type), 0); }

std::vector<std::uint64_t> dimensions_of(const Entry& array) {
  std::vector<std::uint64_t> lengths;
  for (const auto& range : array.children()) {
    if (range.tag() != DW_TAG_subrange_type) continue;
    const auto last = range.number(DW_AT_upper_bound);
    lengths.push_back(last ? *last + 1 : range.number(DW_AT_count).value_or(0));
  }
  return lengths;
}

std::string scalar_type(const Entry& type) {
  const std::uint64_t size = size_of(type);
  if (size > 8 || !std::has_single_bit(size) || type.tag() == DW_TAG_array_type) return {};
  const auto underlying = type.tag() == DW_TAG_enumeration_type ? plain_type_of(type) : type;
  const auto encoding = underlying.value_or(type).number(DW_AT_encoding).value_or(0);
  const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  const bool is_unsigned =
      encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char || encoding == DW_ATE_boolean;
  return fmt::format("{}{}", is_signed ? 's' : is_unsigned ? 'u' : 'x', 8 * size);
}

std::optional<Member> find_member(const Entry& record, std::string_view name) {
  return search_record(record, name, 0);
}

}  // namespace perfhost::probes
