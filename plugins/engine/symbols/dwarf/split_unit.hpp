#pragma once

#include "engine/symbols/dwarf/dwarf_file.hpp"
#include "engine/symbols/dwarf/package_index.hpp"
#include "engine/symbols/dwarf/range_lists.hpp"
#include "engine/symbols/dwarf/section_dwarf.hpp"

namespace perfhost::symbols {

// Identifies the split unit that a skeleton stands for.
std::uint64_t split_id_of(Dwarf_Die& unit);

// The entries that a skeleton unit has in a `.dwo` or `.dwp` file. For one thread at a time.
class SplitUnit {
 public:
  // Where its bytes are. `file` keeps them.
  struct Source {
    std::shared_ptr<const ElfFile> file;
    SplitSections sections;
    std::string_view strings;
  };

  // Null if the source does not have that skeleton's unit.
  static std::unique_ptr<SplitUnit> open(const Source& source, const DwarfFile& program,
                                         Dwarf_Die& skeleton);
  SplitUnit(const Source& source, std::string_view addresses);

  const Dwarf_Die& root() const { return root_; }
  // Nothing if the entry has no list of ranges. libdw gives its single range rightly.
  std::optional<std::vector<AddressRange>> listed_ranges(Dwarf_Die& entry) const;

 private:
  bool find_root(std::uint64_t id);
  void find_range_lists(const DwarfFile& program, Dwarf_Die& skeleton);

  Source source_;
  SectionDwarf dwarf_;
  Dwarf_Die root_{};
  RangeLists ranges_;
};

}  // namespace perfhost::symbols
