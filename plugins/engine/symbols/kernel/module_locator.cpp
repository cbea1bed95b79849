#include "engine/symbols/kernel/module_locator.hpp"

#include <elfutils/libdwelf.h>

#include <algorithm>

#include "engine/symbols/elf/debug_locator.hpp"
#include "support/saved_text.hpp"
#include "system/sysfs.hpp"

namespace perfhost::symbols {
namespace {

// depmod lists each module of a release as in "kernel/sound/core/snd-pcm.ko.xz: ...".
std::string path_in_release(const std::string& folder, std::string_view name) {
  std::string found;
  for_each_saved_line(kernel::text_of(folder + "/modules.dep"), [&](std::string_view line) {
    const auto path = line.substr(0, line.find(':'));
    const auto file = path.substr(path.rfind('/') + 1);
    const auto is_same = [](char own, char wanted) { return (own == '-' ? '_' : own) == wanted; };
    if (std::ranges::equal(file.substr(0, file.rfind(".ko")), name, is_same)) found = path;
  });
  return found;
}

std::vector<std::string> places_of_module(const RecordedModule& recorded, const Origin& origin) {
  const auto& root = origin.paths.root;
  const auto release = "/lib/modules/" + origin.release;
  std::vector<std::string> own;
  if (recorded.path.starts_with('/')) own.push_back(recorded.path);
  if (const auto path = path_in_release(root + release, recorded.name); !path.empty())
    own.push_back(release + "/" + path);
  std::vector<std::string> places;
  const auto debug = root + std::string(debug_root);
  for (const auto& path : own) {
    const auto plain = debug + path.substr(0, path.rfind(".ko")) + ".ko";
    places.insert(places.end(), {root + path, plain, plain + ".debug"});
  }
  if (recorded.build_id.size() < 2) return places;
  const auto entry = cache_entry(origin, recorded.build_id);
  places.insert(places.end(), {entry + "/elf", entry + "/debug",
                               path_by_build_id(debug, recorded.build_id) + ".debug"});
  return places;
}

}  // namespace

std::optional<ElfFile> open_module_file(const std::string& path) {
  const auto file = kernel::open_regular_file(path);
  if (!file) return std::nullopt;
  if (auto plain = ElfFile::open(file)) return plain;
  const std::unique_ptr<Elf, int (*)(Elf*)> inflated(dwelf_elf_begin(file.get()), elf_end);
  std::size_t size = 0;
  const char* bytes = inflated ? elf_rawfile(inflated.get(), &size) : nullptr;
  return bytes != nullptr ? ElfFile::from_memory({bytes, size}) : std::nullopt;
}

LocatedFiles locate_module(const RecordedModule& recorded, const Origin& origin) {
  if (recorded.build_id.empty() && origin.paths.root.empty()) return {};
  LocatedFiles files{.searched = places_of_module(recorded, origin)};
  auto build_id = recorded.build_id;
  for (const auto& path : files.searched) {
    const auto file = open_module_file(path);
    if (!file || file->header().e_type != ET_REL) continue;
    if (build_id.empty()) build_id = file->build_id();
    if (!build_id.empty() && !build_ids_match(build_id, file->build_id())) {
      files.problem = "it is another build than the recorded " + to_hex(build_id);
      continue;
    }
    const auto* text = file->section(".text");
    if (files.runtime_path.empty() && text != nullptr && text->header.sh_type != SHT_NOBITS)
      files.runtime_path = path;
    if (files.debug_path.empty() && file->has_dwarf()) files.debug_path = path;
    if (!files.runtime_path.empty() && !files.debug_path.empty()) break;
  }
  return files;
}

}  // namespace perfhost::symbols
