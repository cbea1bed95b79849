#pragma once

#include <functional>
#include <unordered_map>

#include "engine/symbols/dwarf/dwarf_file.hpp"
#include "engine/symbols/dwarf/range_index.hpp"
#include "engine/symbols/dwarf/split_files.hpp"
#include "engine/symbols/elf/folding.hpp"

namespace perfhost::symbols {

// Finds the unit, function, inlined calls and line that describe a link-time address. DWARF also
// describes the code that the linker removed or folded: here one function owns an address, and all
// that is said of the address is that function's. For one thread at a time.
//
// libdw's own lookups are not used: dwarf_addrdie needs .debug_aranges, which clang omits, and
// dwarf_getscopes is slow and misses functions in Rust and LTO builds.
class CodeIndex {
 public:
  using AliasesAt = std::function<std::span<const RawSymbol>(std::uint64_t address)>;
  using UnitId = std::uint32_t;

  // One that has the same file open spares it the reading of each unit's ranges. Without
  // `split_files`, split units are those that libdw finds, of which it can answer every question.
  CodeIndex(DwarfFile file, AliasesAt aliases_at, const CodeIndex* twin = nullptr,
            const SplitFiles* split_files = nullptr);

  const DwarfFile& file() const { return file_; }
  std::size_t unit_count() const { return units_.size(); }
  Dwarf_Die& entry_of(UnitId unit) { return units_[unit].entry; }
  Dwarf_Die tree_of(UnitId unit);  // With split DWARF, the entry of its split unit.
  std::span<const LineFile> files_of(UnitId unit);

  std::optional<UnitId> unit_at(std::uint64_t address);
  // An address that is the same for all the code of a unit, and mostly near it. Any thread may ask.
  std::uint64_t home_of(std::uint64_t address) const;
  // These three take the unit that is at the address.
  std::optional<Dwarf_Die> function_at(UnitId unit, std::uint64_t address);
  std::vector<Dwarf_Die> inlined_calls_at(UnitId unit, std::uint64_t address);  // Innermost first.
  const LineRow* row_at(UnitId unit, std::uint64_t address);

  std::vector<Dwarf_Die> functions_of(UnitId unit);  // Those that have code.
  std::vector<LineRow> rows_of(UnitId unit);         // Of the code that it owns, by address.

  struct Declaration {
    const LineFile* file = nullptr;
    std::uint32_t line = 0;
  };
  Declaration declaration_of(UnitId unit, Dwarf_Die& function);

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  // A function, or a call that was inlined into its parent.
  struct Scope {
    void* entry;  // Its Dwarf_Die::addr, a quarter of the size.
    std::uint32_t parent;
    std::uint32_t function;
  };

  struct Unit {
    Dwarf_Die entry;
    std::unique_ptr<SplitUnit> split;
    Dwarf* holder = nullptr;  // Of its scopes' entries.
    bool is_c = false;
    bool has_scopes = false;
    bool has_sequences = false;
    std::span<const LineFile> files;
    std::vector<Scope> scopes;
    RangeIndex scope_ranges;
    std::vector<LineSequence> sequences;
    RangeIndex sequence_ranges;
    // What was chosen among several, by the first of the ranges that the address is in.
    std::unordered_map<const RangeIndex::Range*, std::uint32_t> choices;
  };

  bool is_in_program(std::uint64_t start, std::uint64_t end) const;
  bool fits_symbols(std::uint64_t start, std::uint64_t end) const;
  bool add_ranges(Dwarf_Die& entry, std::uint32_t item, bool is_inlined, RangeIndex& ranges,
                  const SplitUnit* split = nullptr) const;
  void flatten(Unit& unit, Dwarf_Die& parent_entry, std::uint32_t parent_scope, int depth);
  Unit& with_scopes(UnitId id);
  Unit& with_sequences(UnitId id);
  const LineTable& line_table_of(Dwarf_Die& unit_entry);
  static Dwarf_Die entry_of(const Unit& unit, std::size_t scope);

  UnitId choose_unit(std::uint64_t address);
  std::uint32_t function_scope_at(Unit& unit, std::uint64_t address);
  const LineSequence* sequence_at(UnitId id, std::uint64_t address);
  std::uint32_t choose_sequence(UnitId id, std::uint64_t address);

  DwarfFile file_;
  AliasesAt aliases_at_;
  const SplitFiles* split_files_;
  Linker linker_;
  std::uint64_t code_start_ = UINT64_MAX;
  std::uint64_t code_end_ = 0;
  std::vector<Unit> units_;
  std::size_t scopes_since_release_ = 0;
  RangeIndex unit_ranges_;
  std::vector<std::uint64_t> homes_;  // By unit: where its longest range starts.
  std::unordered_map<const RawSymbol*, UnitId> chosen_units_;
  std::unordered_map<std::uint64_t, LineTable> line_tables_;  // By offset.
};

}  // namespace perfhost::symbols
