#pragma once

#include <elfutils/libdw.h>

#include "engine/symbols/elf/elf_file.hpp"

namespace perfhost::symbols {

struct EndDwarf {
  void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
};

// Has libdw read sections from wherever they lie in memory, as if they were one file's.
class SectionDwarf {
 public:
  struct Section {
    std::string name;  // Without ".debug_".
    std::string_view bytes;
  };

  // The bytes must outlive it, and are in the byte order of the file that it is `like`.
  SectionDwarf(const ElfFile& like, std::span<const Section> sections);

  Dwarf* get() const { return dwarf_.get(); }

 private:
  std::optional<ElfFile> elf_;
  std::unique_ptr<Dwarf, EndDwarf> dwarf_;
};

// For `dwarf_getcfi`: opens the file's `.debug_frame`, and inflates no other section. Null if it
// has none. Give the result to `dwarf_end` before the file is closed.
Dwarf* begin_debug_frame(ElfFile& file);

}  // namespace perfhost::symbols
