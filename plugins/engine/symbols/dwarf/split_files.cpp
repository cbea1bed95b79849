#include "engine/symbols/dwarf/split_files.hpp"

#include <dwarf.h>
#include <elfutils/version.h>

#include <algorithm>
#include <filesystem>

namespace perfhost::symbols {
namespace {

namespace fs = std::filesystem;

void add_once(std::vector<std::string>& paths, const std::string& path) {
  if (!path.empty() && std::ranges::count(paths, path) == 0) paths.push_back(path);
}

std::vector<std::string> homes_of(const LocatedFiles& files) {
  std::vector<std::string> homes;
  for (const auto& path : {files.dwarf_path(), files.runtime_path, files.original_path}) {
    std::error_code gone;
    add_once(homes, fs::canonical(path, gone));
    add_once(homes, path);
  }
  return homes;
}

std::string_view split_file_name(Dwarf_Die& unit) {
  const auto name = text_of(unit, DW_AT_dwo_name);
  return name.empty() ? text_of(unit, DW_AT_GNU_dwo_name) : name;
}

// Without a file if there is none.
SplitUnit::Source open_split_file(const std::string& path) {
  auto opened = ElfFile::open(path);
  if (!opened) return {};
  const auto file = std::make_shared<const ElfFile>(std::move(*opened));
  return {file,
          {file->debug_bytes("info.dwo"), file->debug_bytes("abbrev.dwo"),
           file->debug_bytes("str_offsets.dwo"), file->debug_bytes("rnglists.dwo")},
          file->debug_bytes("str.dwo")};
}

// GCC gives each type unit a section of the same name.
std::unique_ptr<SplitUnit> open_in_own_file(const std::string& path, const DwarfFile& program,
                                            Dwarf_Die& skeleton) {
  auto source = open_split_file(path);
  if (!source.file) return nullptr;
  for (const auto& section : source.file->sections()) {
    if (!section.name.ends_with("debug_info.dwo")) continue;
    source.sections.entries = section.bytes();
    if (auto unit = SplitUnit::open(source, program, skeleton)) return unit;
  }
  return nullptr;
}

}  // namespace

SplitFiles::SplitFiles(const LocatedFiles& files)
    : homes_([files] { return homes_of(files); }), packages_([this] { return open_packages(); }) {}

bool SplitFiles::is_skeleton(Dwarf_Die& unit) {
  return dwarf_hasattr(&unit, DW_AT_dwo_name) != 0 || dwarf_hasattr(&unit, DW_AT_GNU_dwo_name) != 0;
}

std::vector<SplitFiles::Package> SplitFiles::open_packages() const {
  std::vector<std::string> paths;
  for (fs::path home : homes_.get()) {
    add_once(paths, home.string() + ".dwp");
    if (home.extension() == ".debug") add_once(paths, home.replace_extension(".dwp"));
  }
  std::vector<Package> packages;
  for (const auto& path : paths) {
    const auto whole = open_split_file(path);
    if (!whole.file) continue;
    packages.push_back({path, whole, whole.file->debug_bytes("cu_index"),
                        std::ranges::any_of(whole.file->sections(), &ElfSection::is_compressed)});
  }
  return packages;
}

bool SplitFiles::suit_libdw() const {
  if constexpr (!_ELFUTILS_PREREQ(0, 191)) return false;
  const auto& packages = packages_.get();
  return !packages.empty() && packages.front().path == homes_.get().front() + ".dwp" &&
         !packages.front().is_compressed;
}

std::unique_ptr<SplitUnit> SplitFiles::open(const DwarfFile& program, Dwarf_Die& skeleton) const {
  for (const auto& package : packages_.get()) {
    const auto& [file, whole, strings] = package.whole;
    const auto parts =
        find_in_package(package.index, file->byte_order(), whole, split_id_of(skeleton));
    if (!parts) continue;
    if (auto unit = SplitUnit::open({file, *parts, strings}, program, skeleton)) return unit;
  }
  const fs::path name = split_file_name(skeleton);
  std::vector<std::string> paths;
  for (const auto& relative : {text_of(skeleton, DW_AT_comp_dir) / name, name, name.filename()}) {
    for (const auto& home : homes_.get()) add_once(paths, fs::path(home).parent_path() / relative);
  }
  for (const auto& path : paths) {
    if (auto unit = open_in_own_file(path, program, skeleton)) return unit;
  }
  return nullptr;
}

}  // namespace perfhost::symbols
