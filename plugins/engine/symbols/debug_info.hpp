#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "symbols/binary.hpp"
#include "symbols/dwarf_file.hpp"

namespace perfhost::symbols {

// Source lines and inlined calls, by link-time address. For one thread at a time.
//
// libdw's own lookups are not used: dwarf_addrdie needs .debug_aranges, which clang omits, and
// dwarf_getscopes is slow and misses functions in Rust and LTO builds.
class DebugInfo {
 public:
  static constexpr std::array unused_sections = {
      ".debug_aranges", ".debug_frame", ".debug_loc",     ".debug_loclists",
      ".debug_macinfo", ".debug_macro", ".debug_pubnames"};

  explicit DebugInfo(DwarfFile file);

  SourceLine line_at(std::uint64_t address);
  std::vector<std::string_view> inlined_calls_at(std::uint64_t address);
  SourceLine call_site(std::uint64_t address, std::size_t call);
  std::vector<SourceFrame> frames_at(std::uint64_t address);

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  // Nested address ranges, each of which stands for an item.
  class RangeIndex {
   public:
    void add(Dwarf_Die& entry, std::uint32_t item);  // Outer items first.
    void seal();
    std::uint32_t innermost_at(std::uint64_t address) const;

   private:
    struct Range {
      std::uint64_t start;
      std::uint64_t end;
      std::uint32_t item;
      std::uint32_t enclosing = none;
    };
    std::vector<Range> ranges_;
  };

  // A function, or a call that was inlined into its parent.
  struct Scope {
    void* entry;  // Its Dwarf_Die::addr, a quarter of the size.
    std::uint32_t parent;
  };

  struct Unit {
    Dwarf_Die entry;
    bool flattened = false;
    std::vector<Scope> scopes;
    RangeIndex ranges;
  };

  Unit* unit_at(std::uint64_t address);
  static void flatten(Unit& unit, Dwarf_Die& parent_entry, std::uint32_t parent_scope, int depth);
  std::vector<Dwarf_Die> inlined_entries_at(std::uint64_t address);
  std::string_view whole_path(Unit& unit, const char* path);
  SourceLine call_site_of(Unit& unit, Dwarf_Die& entry);
  static std::string_view name_of(Dwarf_Die& entry);

  DwarfFile file_;
  std::vector<Unit> units_;
  RangeIndex unit_ranges_;
  std::unordered_map<const char*, std::string_view> whole_paths_;
  StringStore names_;
};

}  // namespace perfhost::symbols
