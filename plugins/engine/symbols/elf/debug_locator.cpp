#include "engine/symbols/elf/debug_locator.hpp"

#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>

#include "engine/symbols/dwarf/supplementary.hpp"
#include "engine/symbols/store/held_files.hpp"
#include "engine/symbols/symbol_sources.hpp"

namespace perfhost::symbols {
namespace {

namespace fs = std::filesystem;

bool has_checksum(const std::string& path, GElf_Word checksum) {
  const auto file = ElfFile::open(path);
  std::size_t size = 0;
  const char* bytes = file ? elf_rawfile(file->get(), &size) : nullptr;
  return bytes != nullptr && crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size) == checksum;
}

std::vector<std::string> places_under(const std::string& root, const fs::path& path,
                                      std::string_view build_id, const char* link) {
  const auto debug = root + std::string(debug_root);
  std::vector<std::string> places;
  if (!build_id.empty()) places.push_back(path_by_build_id(debug, build_id) + ".debug");
  if (link != nullptr) {
    const auto folder = path.parent_path().string() + "/";
    if (link != path.filename()) places.push_back(root + folder + link);
    places.insert(places.end(), {root + folder + ".debug/" + link, debug + folder + link});
  }
  places.insert(places.end(), {debug + path.string() + ".debug", debug + path.string()});
  return places;
}

// It is still to be checked.
std::string download(const std::string& build_id, const fs::path& path, const Origin& origin) {
  if (!origin.sources || build_id.empty()) return {};
  return origin.sources->find_file({kind_of_file(path.string()), 0, path, build_id},
                                   PERFHOST_BUILD_DEBUG_FILE);
}

std::string find_debug_file(const ElfFile& runtime, const fs::path& path, const Origin& origin,
                            const std::string& process_root, std::vector<std::string>& tried) {
  const auto build_id = runtime.build_id();
  GElf_Word checksum = 0;
  const char* link = dwelf_elf_gnu_debuglink(runtime.get(), &checksum);
  auto places = places_under(origin.paths.root, path, build_id, link);
  if (!build_id.empty()) places.push_back(cache_entry(origin, build_id) + "/debug");
  const std::size_t usual = places.size();
  if (origin.paths.held != nullptr) places.push_back(origin.paths.held->debug_path_of(build_id));
  if (!process_root.empty()) {
    std::ranges::move(places_under(process_root, path, build_id, link), std::back_inserter(places));
  }
  for (const auto& place : places) {
    if (build_id.empty() ? has_checksum(place, checksum) : has_build_id(place, build_id)) {
      return place;
    }
  }
  places.resize(usual);
  std::ranges::move(places, std::back_inserter(tried));
  auto copy = download(build_id, path, origin);
  return has_build_id(copy, build_id) ? copy : "";
}

// What a file says of the one that dwz shares among several, in DWARF 5's form or in GNU's.
std::optional<SupplementaryLink> link_to_shared_file(const ElfFile& file) {
  const auto* section = file.section(".gnu_debugaltlink");
  if (section == nullptr)
    return SupplementaryLink::parse(file.debug_bytes("sup"), file.byte_order());
  const auto link = section->bytes();
  const auto end = link.find('\0');
  if (end == std::string_view::npos) return std::nullopt;
  return SupplementaryLink{false, std::string(link.substr(0, end)),
                           std::string(link.substr(end + 1))};
}

bool is_shared_file(const std::string& path, std::string_view checksum) {
  const auto file = ElfFile::open(path);
  if (!file) return false;
  const auto own = link_to_shared_file(*file);
  return own && own->is_supplementary ? own->checksum == checksum
                                      : build_ids_match(checksum.substr(0, 20), file->build_id());
}

// libdw would look too, but would take a file of another build.
std::string find_shared_debug_file(const LocatedFiles& files, const Origin& origin) {
  const auto file = ElfFile::open(files.dwarf_path(), files.dwarf_offset());
  const auto link = file ? link_to_shared_file(*file) : std::nullopt;
  if (!link || link->is_supplementary || link->checksum.size() < 2) return {};
  const auto& name = link->name;
  const auto& id = link->checksum;
  const auto& root = origin.paths.root;
  const auto beside = [&](const std::string& path) -> std::string {
    std::error_code gone;
    return name.starts_with('/') ? fs::path(root + name)
                                 : fs::weakly_canonical(path, gone).parent_path() / name;
  };
  for (const auto& place : {beside(files.dwarf_path()), beside(files.original_path),
                            path_by_build_id(root + std::string(debug_root), id) + ".debug",
                            cache_entry(origin, id) + "/debug"}) {
    if (is_shared_file(place, id)) return place;
  }
  auto copy = download(id, name, origin);
  return is_shared_file(copy, id) ? copy : "";
}

}  // namespace

std::string path_by_build_id(std::string_view folder, std::string_view build_id) {
  const auto hex = to_hex(build_id);
  return std::string(folder) + "/.build-id/" + hex.substr(0, 2) + "/" + hex.substr(2);
}

std::string entry_in_cache(std::string_view folder, std::string_view build_id) {
  constexpr std::size_t padded_size = 20;
  auto entry = path_by_build_id(folder, build_id);
  const bool has_one_form = build_id.size() >= padded_size && build_id.back() != '\0';
  if (has_one_form || access(entry.c_str(), F_OK) == 0) return entry;
  std::string form(build_id);
  for (form.resize(padded_size); form.size() >= 2; form.pop_back()) {
    auto other = path_by_build_id(folder, form);
    if (access(other.c_str(), F_OK) == 0) return other;
    if (form.back() != '\0') break;
  }
  return entry;
}

// Under --symfs the cache is that of the other root, as in perf.
std::string cache_entry(const Origin& origin, std::string_view build_id) {
  const auto& paths = origin.paths;
  return entry_in_cache(paths.root.empty() ? paths.cache_folder : paths.root + "/.debug", build_id);
}

bool has_build_id(const std::string& path, std::string_view build_id) {
  const auto file = LocatedFiles{path}.open_runtime();
  return file && build_ids_match(build_id.substr(0, 20), file->build_id());
}

void add_debug_files(LocatedFiles& files, const std::string& path, const Origin& origin,
                     const std::string& process_root) {
  const auto runtime = files.open_runtime();
  if (!runtime) return;
  if (!runtime->has_dwarf()) {
    files.debug_path = find_debug_file(*runtime, path, origin, process_root, files.searched);
    if (files.debug_path.empty()) return;
  }
  files.shared_debug_path = find_shared_debug_file(files, origin);
}

}  // namespace perfhost::symbols
