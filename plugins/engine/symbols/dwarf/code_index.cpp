#include "engine/symbols/dwarf/code_index.hpp"

#include <dwarf.h>

#include <cerrno>
#include <ranges>
#include <utility>

namespace perfhost::symbols {
namespace {

constexpr int deepest_nesting = 1000;

// Rust puts functions inside types, and GCC puts a lambda's inside its enclosing function.
bool may_hold_code(int tag, bool is_c) {
  switch (tag) {
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
      return true;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      return !is_c;
    default:
      return false;
  }
}

// The items of the ranges that hold an address, in the order in which they were added.
std::vector<std::uint32_t> items_at(const RangeIndex& ranges, std::uint64_t address) {
  std::vector<std::uint32_t> items;
  for (const auto* range = ranges.first_at(address); range != nullptr;
       range = ranges.next_at(address, *range)) {
    items.push_back(range->item);
  }
  std::ranges::sort(items);
  return items;
}

std::string_view base_name(const LineFile& file) {
  return file.name.substr(file.name.rfind('/') + 1);
}

// How far below a function's declaration the nearest line of the sequence is.
std::uint64_t distance_from(const CodeIndex::Declaration& declared, const LineSequence& sequence,
                            std::span<const LineFile> files) {
  std::uint32_t nearest = UINT32_MAX;
  for (const auto& row : sequence.rows) {
    if (row.line >= declared.line && row.line - declared.line < nearest &&
        row.file < files.size() && base_name(files[row.file]) == base_name(*declared.file)) {
      nearest = row.line - declared.line;
    }
  }
  return nearest;
}

}  // namespace

CodeIndex::CodeIndex(DwarfFile file, AliasesAt aliases_at, const CodeIndex* twin,
                     const SplitFiles* split_files)
    : file_(std::move(file)),
      aliases_at_(std::move(aliases_at)),
      split_files_(split_files),
      linker_(linker_of(file_.elf())) {
  for (const auto& section : file_.elf().sections()) {
    if ((section.header.sh_flags & SHF_EXECINSTR) == 0) continue;
    code_start_ = std::min(code_start_, section.header.sh_addr);
    code_end_ = std::max(code_end_, section.header.sh_addr + section.header.sh_size);
  }
  file_.elf().release_pages();
  Dwarf_CU* unit = nullptr;
  Dwarf_Die entry;
  int status = 0;
  errno = 0;
  while ((status = dwarf_get_units(file_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr)) ==
         0) {
    if (twin == nullptr) add_ranges(entry, static_cast<UnitId>(units_.size()), false, unit_ranges_);
    units_.push_back({entry});
    // Each unit is far from the last, and the kernel maps the pages around what is read.
    if (units_.size() % 256 == 0) file_.elf().release_pages();
  }
  if (status < 0) kernel::throw_if_exhausted("cannot read debug information");
  if (twin != nullptr) {
    // A file that shrinks meanwhile reads as zeros, and has fewer.
    if (twin->homes_.size() == units_.size()) unit_ranges_ = twin->unit_ranges_;
    return;
  }
  unit_ranges_.seal();
  homes_.resize(units_.size());
  std::vector<std::uint64_t> longest(units_.size());
  for (const auto& range : unit_ranges_.all()) {
    if (range.end - range.start <= longest[range.item]) continue;
    longest[range.item] = range.end - range.start;
    homes_[range.item] = range.start;
  }
}

std::uint64_t CodeIndex::home_of(std::uint64_t address) const {
  const auto* range = unit_ranges_.first_at(address);
  return range != nullptr ? homes_[range->item] : 0;
}

// Linkers give the code that they removed the address 0, 1, -1 or -2.
bool CodeIndex::is_in_program(std::uint64_t start, std::uint64_t end) const {
  return start > 1 && start >= code_start_ && start < code_end_ && start < end &&
         (linker_ != Linker::gold || fits_symbols(start, end));
}

// gold gives it its offset in the removed section, which can be the address of other code.
bool CodeIndex::fits_symbols(std::uint64_t start, std::uint64_t end) const {
  const auto first = aliases_at_(start);
  const auto last = aliases_at_(end - 1);
  return (first.empty() || first[0].is_size_guessed || first[0].start == start) &&
         (last.empty() || last[0].is_size_guessed || last[0].start + last[0].size == end);
}

bool CodeIndex::add_ranges(Dwarf_Die& entry, std::uint32_t item, bool is_inlined,
                           RangeIndex& ranges, const SplitUnit* split) const {
  bool has_any = false;
  const auto add = [&](std::uint64_t start, std::uint64_t end) {
    if (is_inlined ? start >= end : !is_in_program(start, end)) return;
    ranges.add(start, end, item);
    has_any = true;
  };
  if (const auto listed = split != nullptr ? split->listed_ranges(entry) : std::nullopt) {
    for (const auto& [start, end] : *listed) add(start, end);
    return has_any;
  }
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;)
    add(start, end);
  return has_any;
}

Dwarf_Die CodeIndex::tree_of(UnitId id) {
  auto& unit = units_[id];
  if (!SplitFiles::is_skeleton(unit.entry)) return unit.entry;
  if (split_files_ == nullptr || split_files_->suit_libdw()) {
    Dwarf_Die split{};
    errno = 0;
    dwarf_cu_info(unit.entry.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    if (split.addr != nullptr) return split;
    // libdw does not look for the file a second time, so neither may a later question succeed.
    file_.fail_if_exhausted("cannot open a .dwo file");
  }
  if (split_files_ != nullptr && !unit.split) unit.split = split_files_->open(file_, unit.entry);
  return unit.split ? unit.split->root() : unit.entry;
}

void CodeIndex::flatten(Unit& unit, Dwarf_Die& parent_entry, std::uint32_t parent_scope,
                        int depth) {
  Dwarf_Die entry;
  if (depth > deepest_nesting || dwarf_child(&parent_entry, &entry) != 0) return;
  do {
    const int tag = dwarf_tag(&entry);
    if (!may_hold_code(tag, unit.is_c)) continue;
    std::uint32_t scope = parent_scope;
    const auto next = static_cast<std::uint32_t>(unit.scopes.size());
    if (tag == DW_TAG_subprogram) {
      if (dwarf_hasattr(&entry, DW_AT_declaration) != 0) continue;
      scope = add_ranges(entry, next, false, unit.scope_ranges, unit.split.get()) ? next : none;
      if (scope != none) unit.scopes.push_back({entry.addr, none, next});
    } else if (tag == DW_TAG_inlined_subroutine && parent_scope != none) {
      // A call may have no code but that of the calls in it.
      add_ranges(entry, scope = next, true, unit.scope_ranges, unit.split.get());
      unit.scopes.push_back({entry.addr, parent_scope, unit.scopes[parent_scope].function});
    }
    flatten(unit, entry, scope, depth + 1);
  } while (dwarf_siblingof(&entry, &entry) == 0);
}

CodeIndex::Unit& CodeIndex::with_scopes(UnitId id) {
  auto& unit = units_[id];
  if (unit.has_scopes) return unit;
  unit.scopes.clear();  // An earlier try may have run out of memory.
  unit.scope_ranges = {};
  auto tree = tree_of(id);
  unit.holder = dwarf_cu_getdwarf(tree.cu);
  const int language = dwarf_srclang(&tree);
  unit.is_c = language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
              language == DW_LANG_C11;
  flatten(unit, tree, none, 0);
  unit.scope_ranges.seal();
  unit.has_scopes = true;
  // A unit is read once, and then consulted in a few places.
  scopes_since_release_ += unit.scopes.size() + 1;
  if (scopes_since_release_ > 20'000) {
    scopes_since_release_ = 0;
    file_.elf().release_pages();
  }
  return unit;
}

const LineTable& CodeIndex::line_table_of(Dwarf_Die& unit_entry) {
  const std::uint64_t offset = number_of(unit_entry, DW_AT_stmt_list).value_or(UINT64_MAX);
  return line_tables_.try_emplace(offset, file_.line_sections(), offset).first->second;
}

std::span<const LineFile> CodeIndex::files_of(UnitId unit) {
  auto& files = units_[unit].files;
  if (files.empty()) files = line_table_of(units_[unit].entry).files();
  return files;
}

CodeIndex::Unit& CodeIndex::with_sequences(UnitId id) {
  auto& unit = units_[id];
  if (unit.has_sequences) return unit;
  unit.sequences = line_table_of(unit.entry).read_sequences();
  std::erase_if(unit.sequences,
                [&](const LineSequence& each) { return !is_in_program(each.start(), each.end); });
  unit.sequence_ranges = {};
  for (std::uint32_t index = 0; const auto& each : unit.sequences) {
    unit.sequence_ranges.add(each.start(), each.end, index++);
  }
  unit.sequence_ranges.seal();
  unit.has_sequences = true;
  return unit;
}

Dwarf_Die CodeIndex::entry_of(const Unit& unit, std::size_t scope) {
  Dwarf_Die entry{};
  dwarf_die_addr_die(unit.holder, unit.scopes[scope].entry, &entry);
  return entry;
}

std::optional<CodeIndex::UnitId> CodeIndex::unit_at(std::uint64_t address) {
  const auto* range = unit_ranges_.first_at(address);
  if (range == nullptr) return std::nullopt;
  const auto* other = unit_ranges_.next_at(address, *range);
  if (other != nullptr && linker_ == Linker::gold) return choose_unit(address);
  // Each unit that had a copy of an inline function claims the one that was kept: the first.
  for (; other != nullptr && other->start == range->start;
       other = unit_ranges_.next_at(address, *other)) {
    range = other;
  }
  return range->item;
}

// gold leaves folded functions their debug information, but not all of them their symbols.
CodeIndex::UnitId CodeIndex::choose_unit(std::uint64_t address) {
  const auto aliases = aliases_at_(address);
  if (const auto known = chosen_units_.find(aliases.data()); known != chosen_units_.end())
    return known->second;
  const auto candidates = items_at(unit_ranges_, address);
  UnitId chosen = candidates.front();
  if (aliases.empty()) return chosen;
  int best = 0;
  for (const UnitId unit : candidates) {
    auto function = function_at(unit, address);
    const int score = function ? match_name(*function, aliases).score : 0;
    if (score > best) std::tie(best, chosen) = std::pair(score, unit);
    if (best == NameMatch::certain) break;
  }
  return chosen_units_[aliases.data()] = chosen;
}

std::uint32_t CodeIndex::function_scope_at(Unit& unit, std::uint64_t address) {
  const RangeIndex::Range* first = nullptr;
  bool has_rival = false;
  for (const auto* range = unit.scope_ranges.first_at(address); range != nullptr && !has_rival;
       range = unit.scope_ranges.next_at(address, *range)) {
    if (unit.scopes[range->item].parent != none) continue;
    has_rival = first != nullptr;
    if (!has_rival) first = range;
  }
  if (!has_rival) return first != nullptr ? first->item : none;
  if (const auto known = unit.choices.find(first); known != unit.choices.end())
    return known->second;
  const auto aliases = aliases_at_(address);
  std::uint32_t chosen = first->item;
  int best = 0;
  for (const std::uint32_t scope : items_at(unit.scope_ranges, address)) {
    if (unit.scopes[scope].parent != none || best == NameMatch::certain) continue;
    auto function = entry_of(unit, scope);
    const int score = match_name(function, aliases).score;
    if (score > best) std::tie(best, chosen) = std::pair(score, scope);
  }
  return unit.choices[first] = chosen;
}

std::optional<Dwarf_Die> CodeIndex::function_at(UnitId id, std::uint64_t address) {
  auto& unit = with_scopes(id);
  const std::uint32_t scope = function_scope_at(unit, address);
  return scope != none ? std::optional(entry_of(unit, scope)) : std::nullopt;
}

std::vector<Dwarf_Die> CodeIndex::inlined_calls_at(UnitId id, std::uint64_t address) {
  auto& unit = with_scopes(id);
  const std::uint32_t function = function_scope_at(unit, address);
  const auto* range = unit.scope_ranges.first_at(address);
  while (range != nullptr && unit.scopes[range->item].function != function) {
    range = unit.scope_ranges.next_at(address, *range);
  }
  std::vector<Dwarf_Die> calls;
  for (auto scope = range != nullptr ? range->item : function; scope != function;
       scope = unit.scopes[scope].parent) {
    calls.push_back(entry_of(unit, scope));
  }
  return calls;
}

std::vector<Dwarf_Die> CodeIndex::functions_of(UnitId id) {
  std::vector<Dwarf_Die> functions;
  const auto& unit = with_scopes(id);
  for (const auto& scope : unit.scopes) {
    if (scope.parent == none) functions.push_back(entry_of(unit, scope.function));
  }
  return functions;
}

CodeIndex::Declaration CodeIndex::declaration_of(UnitId unit, Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&function, DW_AT_decl_file, &attribute), &file) != 0)
    return {};
  // After link-time optimisation a declaration is in another unit, which numbers its own files.
  Dwarf_Die holder = units_[unit].entry;
  if (dwarf_cu_getdwarf(attribute.cu) == file_.get()) {
    dwarf_cu_die(attribute.cu, &holder, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  } else if (dwarf_cu_getdwarf(attribute.cu) == file_.shared()) {
    return {};
  }
  const auto files = line_table_of(holder).files();
  int line = 0;
  if (file >= files.size() || dwarf_decl_line(&function, &line) != 0) return {};
  return {&files[file], static_cast<std::uint32_t>(line)};
}

// Nothing links a sequence to its function. But its lines follow the declarations of that function
// and of those inlined into it, more closely than the lines of any other.
std::uint32_t CodeIndex::choose_sequence(UnitId id, std::uint64_t address) {
  constexpr std::size_t most_declarations = 64;
  auto& unit = with_scopes(id);
  const std::uint32_t function = function_scope_at(unit, address);
  std::vector<Declaration> declarations;
  for (std::size_t scope = function;
       scope < std::min(unit.scopes.size(), function + most_declarations); ++scope) {
    if (unit.scopes[scope].function != function) continue;
    auto entry = entry_of(unit, scope);
    if (const auto declared = declaration_of(id, entry); declared.file != nullptr)
      declarations.push_back(declared);
  }
  const auto files = files_of(id);
  return std::ranges::min(items_at(unit.sequence_ranges, address), {}, [&](std::uint32_t index) {
    std::uint64_t distance = 0;
    for (const auto& declared : declarations) {
      distance += distance_from(declared, unit.sequences[index], files);
    }
    return distance;
  });
}

const LineSequence* CodeIndex::sequence_at(UnitId id, std::uint64_t address) {
  auto& unit = with_sequences(id);
  const auto* range = unit.sequence_ranges.first_at(address);
  if (range == nullptr) return nullptr;
  if (unit.sequence_ranges.next_at(address, *range) == nullptr) return &unit.sequences[range->item];
  if (!unit.choices.contains(range)) unit.choices.emplace(range, choose_sequence(id, address));
  const auto& chosen = unit.sequences[unit.choices[range]];
  return address < chosen.end ? &chosen : nullptr;
}

const LineRow* CodeIndex::row_at(UnitId unit, std::uint64_t address) {
  const auto* sequence = sequence_at(unit, address);
  return sequence != nullptr ? &sequence->row_at(address) : nullptr;
}

std::vector<LineRow> CodeIndex::rows_of(UnitId unit) {
  std::vector<LineRow> rows;
  for (const auto& sequence : with_sequences(unit).sequences) {
    if (unit_at(sequence.start()) != unit || sequence_at(unit, sequence.start()) != &sequence)
      continue;
    std::ranges::copy_if(sequence.rows, std::back_inserter(rows),
                         [&](const LineRow& row) { return row.address < sequence.end; });
  }
  std::ranges::stable_sort(rows, {}, &LineRow::address);
  return rows;
}

}  // namespace perfhost::symbols
