#pragma once

#include "engine/base/lazy.hpp"
#include "engine/symbols/dwarf/split_unit.hpp"

namespace perfhost::symbols {

// Finds the split units of one binary, in its package or in their own files. libdw would look too,
// but reads packages only from 0.191, and goes on without a section that it cannot inflate. A unit
// is known by its id, so a file of another build gives nothing. Any thread may ask.
class SplitFiles {
 public:
  explicit SplitFiles(const LocatedFiles& files);

  static bool is_skeleton(Dwarf_Die& unit);
  // Whether libdw would find the package, and read it with nothing to inflate for each reader.
  bool suit_libdw() const;
  // Null if it is not found.
  std::unique_ptr<SplitUnit> open(const DwarfFile& program, Dwarf_Die& skeleton) const;

 private:
  struct Package {
    std::string path;
    SplitUnit::Source whole;
    std::string_view index;
    bool is_compressed = false;
  };

  std::vector<Package> open_packages() const;

  Lazy<std::vector<std::string>> homes_;  // The paths that they may lie beside, the DWARF's first.
  Lazy<std::vector<Package>> packages_;
};

}  // namespace perfhost::symbols
