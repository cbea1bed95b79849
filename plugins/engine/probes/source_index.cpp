#include "engine/probes/source_index.hpp"

#include <algorithm>

#include "engine/symbols/dwarf/debug_info.hpp"

namespace perfhost::probes {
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

SourceIndex::SourceIndex(symbols::DwarfFile file, symbols::CodeIndex::AliasesAt aliases_at,
                         std::int64_t built)
    : code_(std::move(file), std::move(aliases_at)), built_(built) {
  for (symbols::CodeIndex::UnitId id = 0; id < code_.unit_count(); ++id) {
    const Entry unit(code_.tree_of(id));
    if (unit.tag() != DW_TAG_compile_unit) continue;
    units_.push_back(unit);
    unit_ids_[unit.get()->addr] = id;
  }
}

std::optional<Entry> SourceIndex::function_at(std::uint64_t address) {
  const auto unit = code_.unit_at(address);
  const auto function = unit ? code_.function_at(*unit, address) : std::nullopt;
  return function ? std::optional(Entry(*function)) : std::nullopt;
}

bool SourceIndex::owns_code(const Entry& function) {
  const auto start = function.start();
  const auto owner = start ? function_at(*start) : std::nullopt;
  return owner == function;
}

void SourceIndex::for_each_function(const Entry& unit,
                                    const std::function<void(const Scopes&)>& visit) {
  Scopes none;
  walk(unit, none, 0, visit);
}

Scopes SourceIndex::scopes_at(std::uint64_t address) {
  const auto function = function_at(address);
  if (!function) return {};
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
  return std::ranges::any_of(paths_of(unit), accepts);
}

// As libdw spells them for entries, and by the numbers that DWARF uses.
std::vector<std::string_view> SourceIndex::paths_of(const Entry& unit) {
  std::vector<std::string_view> paths;
  const auto id = unit_ids_.find(unit.get()->addr);
  Dwarf_Files* files = nullptr;
  std::size_t count = 0;
  if (id == unit_ids_.end() || dwarf_getsrcfiles(&code_.entry_of(id->second), &files, &count) != 0)
    return paths;
  for (std::size_t index = 0; index < count; ++index) {
    const char* path = dwarf_filesrc(files, index, nullptr, nullptr);
    paths.emplace_back(path != nullptr ? path : "");
  }
  return paths;
}

std::vector<Statement> SourceIndex::statements_of(const Entry& unit) {
  std::vector<Statement> statements;
  const auto paths = paths_of(unit);
  if (paths.empty()) return statements;
  for (const auto& row : code_.rows_of(unit_ids_[unit.get()->addr])) {
    if (!row.is_statement || row.line == 0 || row.file >= paths.size()) continue;
    statements.push_back({row.address, {paths[row.file], row.line}, row.column, row.ends_prologue});
  }
  return statements;
}

symbols::SourceStamp SourceIndex::stamp_of(const Entry& unit, std::string_view path) {
  const auto paths = paths_of(unit);
  const auto number = static_cast<std::size_t>(std::ranges::find(paths, path) - paths.begin());
  if (number == paths.size()) return {.built = built_};
  const auto id = unit_ids_[unit.get()->addr];
  const auto files = code_.files_of(id);
  if (number >= files.size()) return {.built = built_};
  return symbols::stamp_of(code_, id, files[number], built_);
}

}  // namespace perfhost::probes
