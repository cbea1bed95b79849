#pragma once

#include <elfutils/libdw.h>

#include "symbols/locator.hpp"

namespace perfhost::symbols {

// A binary's DWARF, with the part that dwz shares among several.
class DwarfFile {
 public:
  // Nothing if it has none. libdw inflates every section that it sees, so name the `unused` ones.
  static std::optional<DwarfFile> open(const LocatedFiles& files,
                                       std::span<const char* const> unused = {});

  Dwarf* get() const { return own_.dwarf.get(); }
  void release_pages() const { own_.elf.release_pages(); }

 private:
  struct End {
    void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
  };
  struct Part {
    ElfFile elf;
    std::unique_ptr<Dwarf, End> dwarf;
  };

  DwarfFile(std::optional<Part> shared, Part own)
      : shared_(std::move(shared)), own_(std::move(own)) {}
  static std::optional<Part> open_part(const std::string& path,
                                       std::span<const char* const> unused);

  std::optional<Part> shared_;
  Part own_;
};

}  // namespace perfhost::symbols
