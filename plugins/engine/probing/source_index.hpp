#pragma once

#include <functional>
#include <map>
#include <memory>

#include "probing/entry.hpp"
#include "symbols/elf_file.hpp"

namespace perfhost::probing {

// A row of a line table at which a statement begins.
struct Statement {
  std::uint64_t address = 0;
  SourcePlace place;
  int column = 0;
  bool ends_prologue = false;
};

// The functions, blocks and inlined calls around some code, outermost first.
using Scopes = std::vector<Entry>;

// A program's DWARF, searched by name and by link-time address.
class SourceIndex {
 public:
  explicit SourceIndex(symbols::ElfFile file);

  Dwarf* get() const { return dwarf_.get(); }
  const std::vector<Entry>& units() const { return units_; }

  // Visits each function that has code, and each inlined call, with the scopes around it.
  static void for_each_function(const Entry& unit, const std::function<void(const Scopes&)>& visit);
  Scopes scopes_at(std::uint64_t address);

  static bool uses_file(const Entry& unit, const std::function<bool(std::string_view)>& accepts);
  static std::vector<Statement> statements_of(const Entry& unit);  // By address.

 private:
  struct End {
    void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
  };
  struct Range {
    std::uint64_t end;
    Entry owner;
  };
  using Ranges = std::map<std::uint64_t, Range>;  // By start.

  static void add_ranges(const Entry& owner, Ranges& ranges);
  static const Entry* find(const Ranges& ranges, std::uint64_t address);

  symbols::ElfFile file_;
  std::unique_ptr<Dwarf, End> dwarf_;
  std::vector<Entry> units_;
  Ranges unit_ranges_;
  Ranges function_ranges_;  // Of the units that have been asked about.
};

// Adds what lies under the last scope and holds the address.
void descend(Scopes& scopes, std::uint64_t address, bool into_calls);

}  // namespace perfhost::probing
