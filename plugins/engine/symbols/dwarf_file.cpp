#include "symbols/dwarf_file.hpp"

namespace perfhost::symbols {

std::optional<DwarfFile::Part> DwarfFile::open_part(const std::string& path,
                                                    std::span<const char* const> unused) {
  // From the descriptor libdw learns the file's folder, where it looks for .dwo files.
  const auto file = kernel::open_regular_file(path);
  auto elf = ElfFile::borrow(file);
  if (!elf) return std::nullopt;
  elf->hide_section(".gnu_debugaltlink");
  for (const char* name : unused) elf->hide_section(name);
  std::unique_ptr<Dwarf, End> dwarf(dwarf_begin_elf(elf->get(), DWARF_C_READ, nullptr));
  elf->let_go();
  if (!dwarf) return std::nullopt;
  return Part{std::move(*elf), std::move(dwarf)};
}

std::optional<DwarfFile> DwarfFile::open(const LocatedFiles& files,
                                         std::span<const char* const> unused) {
  auto own = open_part(files.dwarf_path(), unused);
  if (!own) return std::nullopt;
  auto shared = open_part(files.shared_debug_path, unused);
  if (shared) dwarf_setalt(own->dwarf.get(), shared->dwarf.get());
  return DwarfFile(std::move(shared), std::move(*own));
}

}  // namespace perfhost::symbols
