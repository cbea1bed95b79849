#include "symbols/debug_info.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace perfhost::symbols {
namespace {

constexpr int deepest_nesting = 1000;

// Rust puts functions inside types, and GCC puts a lambda's inside its enclosing function.
bool may_hold_code(int tag) {
  switch (tag) {
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      return true;
    default:
      return false;
  }
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

}  // namespace

void DebugInfo::RangeIndex::add(Dwarf_Die& entry, std::uint32_t item) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    // Linkers leave the code that they discarded at address 0.
    if (start != 0 && start < end) ranges_.push_back({start, end, item});
  }
}

void DebugInfo::RangeIndex::seal() {
  std::ranges::stable_sort(ranges_, {}, &Range::start);
  for (std::uint32_t index = 1; index < ranges_.size(); ++index) {
    std::uint32_t open = index - 1;
    while (open != none && ranges_[open].end <= ranges_[index].start)
      open = ranges_[open].enclosing;
    ranges_[index].enclosing = open;
  }
}

std::uint32_t DebugInfo::RangeIndex::innermost_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
  auto index = static_cast<std::uint32_t>(after - ranges_.begin()) - 1;
  while (index != none && ranges_[index].end <= address) index = ranges_[index].enclosing;
  return index != none ? ranges_[index].item : none;
}

DebugInfo::DebugInfo(DwarfFile file) : file_(std::move(file)) {
  file_.release_pages();
  Dwarf_CU* unit = nullptr;
  Dwarf_Die entry;
  while (dwarf_get_units(file_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0) {
    unit_ranges_.add(entry, static_cast<std::uint32_t>(units_.size()));
    units_.push_back({entry});
  }
  unit_ranges_.seal();
}

DebugInfo::Unit* DebugInfo::unit_at(std::uint64_t address) {
  const std::uint32_t index = unit_ranges_.innermost_at(address);
  return index != none ? &units_[index] : nullptr;
}

void DebugInfo::flatten(Unit& unit, Dwarf_Die& parent_entry, std::uint32_t parent_scope,
                        int depth) {
  Dwarf_Die entry;
  if (depth > deepest_nesting || dwarf_child(&parent_entry, &entry) != 0) return;
  do {
    const int tag = dwarf_tag(&entry);
    if (!may_hold_code(tag)) continue;
    std::uint32_t scope = parent_scope;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
      if (dwarf_hasattr(&entry, DW_AT_declaration) != 0) continue;
      if (dwarf_hasattr(&entry, DW_AT_low_pc) != 0 || dwarf_hasattr(&entry, DW_AT_ranges) != 0) {
        scope = static_cast<std::uint32_t>(unit.scopes.size());
        unit.scopes.push_back({entry.addr, tag == DW_TAG_subprogram ? none : parent_scope});
        unit.ranges.add(entry, scope);
      }
    }
    flatten(unit, entry, scope, depth + 1);
  } while (dwarf_siblingof(&entry, &entry) == 0);
}

std::vector<Dwarf_Die> DebugInfo::inlined_entries_at(std::uint64_t address) {
  std::vector<Dwarf_Die> entries;
  Unit* unit = unit_at(address);
  if (unit == nullptr) return entries;
  if (!std::exchange(unit->flattened, true)) {
    // With split DWARF the unit is a skeleton, and asking for the rest opens its .dwo file.
    Dwarf_Die split{};
    std::uint8_t type = 0;
    dwarf_cu_info(unit->entry.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    flatten(*unit, type == DW_UT_skeleton && split.addr != nullptr ? split : unit->entry, none, 0);
    unit->ranges.seal();
    // A large unit is read once, and then consulted in a few places.
    if (unit->scopes.size() > 2000) file_.release_pages();
  }
  for (std::uint32_t scope = unit->ranges.innermost_at(address);
       scope != none && unit->scopes[scope].parent != none; scope = unit->scopes[scope].parent) {
    dwarf_die_addr_die(file_.get(), unit->scopes[scope].entry, &entries.emplace_back());
  }
  return entries;
}

std::string_view DebugInfo::name_of(Dwarf_Die& entry) {
  for (const unsigned kind : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    if (const char* name = dwarf_formstring(dwarf_attr_integrate(&entry, kind, &attribute))) {
      return name;
    }
  }
  return "[unknown]";
}

std::vector<std::string_view> DebugInfo::inlined_calls_at(std::uint64_t address) {
  std::vector<std::string_view> calls;
  for (auto& entry : inlined_entries_at(address)) calls.push_back(name_of(entry));
  return calls;
}

SourceLine DebugInfo::call_site(std::uint64_t address, std::size_t call) {
  auto entry = inlined_entries_at(address).at(call);
  return call_site_of(*unit_at(address), entry);
}

std::vector<SourceFrame> DebugInfo::frames_at(std::uint64_t address) {
  Unit* unit = unit_at(address);
  if (unit == nullptr) return {};
  std::vector<SourceFrame> frames{{.line = line_at(address)}};
  for (auto& entry : inlined_entries_at(address)) {
    frames.back().inlined_function = name_of(entry);
    frames.push_back({.line = call_site_of(*unit, entry)});
  }
  return frames;
}

std::string_view DebugInfo::whole_path(Unit& unit, const char* path) {
  const auto [known, is_new] = whole_paths_.try_emplace(path, path);
  if (!is_new) return known->second;
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit.entry, DW_AT_comp_dir, &attribute));
  // libdw has already put the compiler's folder before some paths, even if it is relative.
  if (folder == nullptr || known->second.starts_with(std::string(folder) + '/')) return path;
  return known->second = names_.keep((std::filesystem::path(folder) / path).native());
}

SourceLine DebugInfo::call_site_of(Unit& unit, Dwarf_Die& entry) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit.entry, &files, nullptr) != 0) return {};
  const char* path = dwarf_filesrc(files, number_of(entry, DW_AT_call_file), nullptr, nullptr);
  if (path == nullptr) return {};
  return {whole_path(unit, path), static_cast<std::uint32_t>(number_of(entry, DW_AT_call_line))};
}

SourceLine DebugInfo::line_at(std::uint64_t address) {
  Unit* unit = unit_at(address);
  Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(&unit->entry, address) : nullptr;
  const char* path = dwarf_linesrc(row, nullptr, nullptr);
  int line = 0;
  if (unit == nullptr || path == nullptr || dwarf_lineno(row, &line) != 0) return {};
  return {whole_path(*unit, path), static_cast<std::uint32_t>(line)};
}

}  // namespace perfhost::symbols
