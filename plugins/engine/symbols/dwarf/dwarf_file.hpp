#pragma once

#include <elfutils/libdw.h>
#include <sys/stat.h>

#include <exception>

#include "engine/symbols/dwarf/line_table.hpp"
#include "engine/symbols/dwarf/section_dwarf.hpp"
#include "engine/symbols/elf/locator.hpp"

namespace perfhost::symbols {

// A binary's DWARF, with the part that dwz shares among several.
class DwarfFile {
 public:
  // Nothing if it has none. libdw inflates every section that it sees, so name the `unused` ones.
  static std::optional<DwarfFile> open(const LocatedFiles& files,
                                       std::span<const char* const> unused = {});
  // libdw is for one thread at a time, so each needs the file open for itself.  A twin shares what
  // was inflated. Nothing if the files have changed.
  std::optional<DwarfFile> open_twin(const LocatedFiles& files,
                                     std::span<const char* const> unused) const;

  Dwarf* get() const { return own_.dwarf.get(); }
  Dwarf* shared() const { return shared_ ? shared_->dwarf.get() : nullptr; }
  const ElfFile& elf() const { return own_.elf; }
  const LineSections& line_sections() const { return line_sections_; }

  // As kernel::throw_if_exhausted, but once it has thrown it always does.
  void fail_if_exhausted(const std::string& what);

 private:
  struct Part {
    struct stat status;
    ElfFile elf;
    std::unique_ptr<Dwarf, EndDwarf> dwarf;
  };
  struct SharedPart {
    std::shared_ptr<const ElfFile> elf;
    SectionDwarf dwarf;
  };

  DwarfFile(const std::shared_ptr<const ElfFile>& shared, Part own,
            std::span<const char* const> unused);
  static std::optional<Part> open_part(const LocatedFiles& files,
                                       std::span<const char* const> unused,
                                       const Part* twin = nullptr);

  std::optional<SharedPart> shared_;
  Part own_;
  LineSections line_sections_;
  std::exception_ptr exhaustion_;
};

// An attribute of the entry itself.
std::optional<std::uint64_t> number_of(Dwarf_Die& entry, unsigned name);
// These also look in the entry's declaration. Empty if there is none.
std::string_view text_of(Dwarf_Die& entry, unsigned name);
std::string_view linkage_name_of(Dwarf_Die& entry);  // Or else its plain name.

}  // namespace perfhost::symbols
