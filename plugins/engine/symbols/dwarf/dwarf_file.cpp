#include "engine/symbols/dwarf/dwarf_file.hpp"

#include <dwarf.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "engine/symbols/dwarf/supplementary.hpp"

namespace perfhost::symbols {
namespace {

bool is_same_file(const struct stat& one, const struct stat& other) {
  const auto identity = [](const struct stat& status) {
    return std::tuple(status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec);
  };
  return identity(one) == identity(other);
}

bool is_among(const ElfSection& section, std::span<const char* const> names) {
  return std::ranges::find(names, section.name) != names.end();
}

SectionDwarf open_shared_dwarf(const ElfFile& file, std::span<const char* const> unused) {
  std::vector<SectionDwarf::Section> sections;
  for (const char* name : {"info", "abbrev", "str", "line", "line_str", "loc", "loclists"}) {
    const auto* section = file.debug_section(name);
    if (section != nullptr && !is_among(*section, unused))
      sections.push_back({name, section->bytes()});
  }
  return {file, sections};
}

void replace_with(const ElfSection& section, std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  section.replace_contents({*owner, owner});
}

// False if libdw would follow some references to the wrong entries.
bool settle_references(const ElfFile& file) {
  const auto* entries = file.debug_section("info");
  const auto* abbreviations = file.debug_section("abbrev");
  if (file.debug_section("sup") == nullptr || entries == nullptr || abbreviations == nullptr)
    return true;
  std::string units(entries->bytes());
  auto tables = adopt_gnu_references(units, abbreviations->bytes(), file.byte_order());
  if (!tables) return false;
  replace_with(*entries, std::move(units));
  replace_with(*abbreviations, std::move(*tables));
  return true;
}

// Makes them all that libdw needs them to be, or else the same as the twin's.
bool prepare_sections(ElfFile& file, std::span<const char* const> unused, const ElfFile* twin) {
  const auto sections = file.sections();
  if (twin != nullptr ? twin->sections().size() != sections.size() : !settle_references(file))
    return false;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    const auto& section = sections[index];
    if (is_among(section, unused) || section.name == ".gnu_debugaltlink" ||
        section.name == ".debug_sup") {
      file.hide_section(section);
    } else if (section.is_dwarf()) {
      const auto& known = twin != nullptr ? twin->sections()[index].replacement : std::nullopt;
      if (known) section.replace_contents(*known);
      if (section.is_compressed()) section.data();
    }
  }
  return true;
}

}  // namespace

DwarfFile::DwarfFile(const std::shared_ptr<const ElfFile>& shared, Part own,
                     std::span<const char* const> unused)
    : own_(std::move(own)),
      line_sections_{elf().debug_bytes("line"), elf().debug_bytes("line_str"),
                     elf().debug_bytes("str"), shared ? shared->debug_bytes("str") : "",
                     elf().byte_order()} {
  if (!shared) return;
  shared_ = {shared, open_shared_dwarf(*shared, unused)};
  dwarf_setalt(get(), shared_->dwarf.get());
}

std::optional<DwarfFile::Part> DwarfFile::open_part(const LocatedFiles& files,
                                                    std::span<const char* const> unused,
                                                    const Part* twin) {
  // From the descriptor libdw learns the file's folder, where it looks for .dwo files.
  const auto file = kernel::open_regular_file(files.dwarf_path());
  auto elf = ElfFile::borrow(file, files.dwarf_offset());
  if (!elf || (twin != nullptr && !is_same_file(file.status(), twin->status)) ||
      !prepare_sections(*elf, unused, twin != nullptr ? &twin->elf : nullptr)) {
    return std::nullopt;
  }
  errno = 0;
  std::unique_ptr<Dwarf, EndDwarf> dwarf(dwarf_begin_elf(elf->get(), DWARF_C_READ, nullptr));
  elf->let_go();
  if (dwarf) return Part{file.status(), std::move(*elf), std::move(dwarf)};
  if (elf->has_dwarf())
    kernel::throw_if_exhausted("cannot read the debug information in " + files.dwarf_path());
  return std::nullopt;
}

std::optional<DwarfFile> DwarfFile::open(const LocatedFiles& files,
                                         std::span<const char* const> unused) {
  auto own = open_part(files, unused);
  if (!own) return std::nullopt;
  auto shared = ElfFile::open(files.shared_debug_path);
  return DwarfFile(shared ? std::make_shared<ElfFile>(std::move(*shared)) : nullptr,
                   std::move(*own), unused);
}

std::optional<DwarfFile> DwarfFile::open_twin(const LocatedFiles& files,
                                              std::span<const char* const> unused) const {
  auto own = open_part(files, unused, &own_);
  if (!own) return std::nullopt;
  return DwarfFile(shared_ ? shared_->elf : nullptr, std::move(*own), unused);
}

void DwarfFile::fail_if_exhausted(const std::string& what) {
  if (exhaustion_) std::rethrow_exception(exhaustion_);
  try {
    kernel::throw_if_exhausted(what);
  } catch (const std::system_error&) {
    exhaustion_ = std::current_exception();
    throw;
  }
}

std::optional<std::uint64_t> number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value) != 0) return std::nullopt;
  return value;
}

std::string_view text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

std::string_view linkage_name_of(Dwarf_Die& entry) {
  for (const unsigned kind : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (const auto name = text_of(entry, kind); !name.empty()) return name;
  }
  return {};
}

}  // namespace perfhost::symbols
