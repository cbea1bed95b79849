#pragma once

#include <functional>

#include "engine/probes/entry.hpp"
#include "engine/symbols/dwarf/code_index.hpp"
#include "engine/symbols/dwarf/source_stamp.hpp"

namespace perfhost::probes {

// A row of a line table at which a statement begins.
struct Statement {
  std::uint64_t address = 0;
  SourcePlace place;
  std::uint32_t column = 0;
  bool ends_prologue = false;
};

// The functions, blocks and inlined calls around some code, outermost first.
using Scopes = std::vector<Entry>;

// A program's DWARF, searched by name and by link-time address.
class SourceIndex {
 public:
  // `built` is as in symbols::SourceStamp.
  SourceIndex(symbols::DwarfFile file, symbols::CodeIndex::AliasesAt aliases_at,
              std::int64_t built);

  Dwarf* get() const { return code_.file().get(); }
  const std::vector<Entry>& units() const { return units_; }

  // Visits each function that has code, and each inlined call, with the scopes around it.
  static void for_each_function(const Entry& unit, const std::function<void(const Scopes&)>& visit);
  // False if the linker removed the function, or put another's code in its place.
  bool owns_code(const Entry& function);
  Scopes scopes_at(std::uint64_t address);

  bool uses_file(const Entry& unit, const std::function<bool(std::string_view)>& accepts);
  std::vector<Statement> statements_of(const Entry& unit);  // By address.
  symbols::SourceStamp stamp_of(const Entry& unit, std::string_view path);

 private:
  std::optional<Entry> function_at(std::uint64_t address);
  std::vector<std::string_view> paths_of(const Entry& unit);

  symbols::CodeIndex code_;
  std::int64_t built_;
  std::vector<Entry> units_;
  std::unordered_map<const void*, symbols::CodeIndex::UnitId> unit_ids_;  // By Dwarf_Die::addr.
};

// Adds what lies under the last scope and holds the address.
void descend(Scopes& scopes, std::uint64_t address, bool into_calls);

}  // namespace perfhost::probes
