#include "probing/source_index.hpp"

#include <algorithm>

namespace perfhost::probing {
namespace {

bool is_block(const Entry& entry) {
  const int tag = entry.tag();
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

bool is_name_scope(const Entry& entry) {
  const int tag = entry.tag();
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
         tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

void walk(const Entry& parent, Scopes& scopes, int depth,
          const std::function<void(const Scopes&)>& visit) {
  if (depth > deepest_nesting) return;
  for (const auto& entry : parent.children()) {
    if (is_name_scope(entry)) {
      walk(entry, scopes, depth + 1, visit);
    } else if (entry.tag() == DW_TAG_subprogram) {
      Scopes own = {entry};  // A lambda lies inside its function, but does not run there.
      if (entry.start()) visit(own);
      walk(entry, own, depth + 1, visit);
    } else if (entry.is_inlined() || is_block(entry)) {
      scopes.push_back(entry);
      if (entry.is_inlined() && entry.start() && scopes.front().start()) visit(scopes);
      walk(entry, scopes, depth + 1, visit);
      scopes.pop_back();
    }
  }
}

}  // namespace

SourceIndex::SourceIndex(symbols::ElfFile file)
    : file_(std::move(file)), dwarf_(dwarf_begin_elf(file_.get(), DWARF_C_READ, nullptr)) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  Dwarf_Die split;
  std::uint8_t type = 0;
  while (dwarf_get_units(get(), unit, &unit, nullptr, &type, &die, &split) == 0) {
    if (type == DW_UT_skeleton && split.addr != nullptr) die = split;  // From its .dwo file.
    if (dwarf_tag(&die) == DW_TAG_compile_unit) add_ranges(units_.emplace_back(die), unit_ranges_);
  }
}

void SourceIndex::add_ranges(const Entry& owner, Ranges& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0;
       (next = dwarf_ranges(owner.get(), next, &base, &start, &end)) > 0;) {
    if (start != 0 && start < end) ranges.try_emplace(start, Range{end, owner});
  }
}

const Entry* SourceIndex::find(const Ranges& ranges, std::uint64_t address) {
  auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return nullptr;
  const auto& range = (--after)->second;
  return address < range.end ? &range.owner : nullptr;
}

void SourceIndex::for_each_function(const Entry& unit,
                                    const std::function<void(const Scopes&)>& visit) {
  Scopes none;
  walk(unit, none, 0, visit);
}

Scopes SourceIndex::scopes_at(std::uint64_t address) {
  const auto* unit = find(unit_ranges_, address);
  if (unit != nullptr && find(function_ranges_, address) == nullptr) {
    for_each_function(*unit, [&](const Scopes& scopes) {
      if (scopes.size() == 1) add_ranges(scopes.front(), function_ranges_);
    });
  }
  const auto* function = find(function_ranges_, address);
  if (function == nullptr) return {};
  Scopes scopes = {*function};
  descend(scopes, address, true);
  return scopes;
}

void descend(Scopes& scopes, std::uint64_t address, bool into_calls) {
  for (int depth = 0; depth < deepest_nesting; ++depth) {
    const auto children = scopes.back().children();
    const auto inner = std::ranges::find_if(children, [&](const Entry& each) {
      return (is_block(each) || (into_calls && each.is_inlined())) && each.covers(address);
    });
    if (inner == children.end()) return;
    scopes.push_back(*inner);
  }
}

bool SourceIndex::uses_file(const Entry& unit,
                            const std::function<bool(std::string_view)>& accepts) {
  Dwarf_Files* files = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrcfiles(unit.get(), &files, &count) != 0) return false;
  for (std::size_t index = 0; index < count; ++index) {
    const char* path = dwarf_filesrc(files, index, nullptr, nullptr);
    if (path != nullptr && accepts(path)) return true;
  }
  return false;
}

std::vector<Statement> SourceIndex::statements_of(const Entry& unit) {
  std::vector<Statement> statements;
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrclines(unit.get(), &rows, &count) != 0) return statements;
  for (std::size_t index = 0; index < count; ++index) {
    Dwarf_Line* row = dwarf_onesrcline(rows, index);
    bool begins = false;
    bool is_past_end = false;
    int line = 0;
    dwarf_linebeginstatement(row, &begins);
    dwarf_lineendsequence(row, &is_past_end);
    dwarf_lineno(row, &line);
    const char* path = dwarf_linesrc(row, nullptr, nullptr);
    if (!begins || is_past_end || line <= 0 || path == nullptr) continue;
    auto& statement =
        statements.emplace_back(Statement{.place = {path, static_cast<std::uint32_t>(line)}});
    dwarf_lineaddr(row, &statement.address);
    dwarf_linecol(row, &statement.column);
    dwarf_lineprologueend(row, &statement.ends_prologue);
  }
  return statements;
}

}  // namespace perfhost::probing
