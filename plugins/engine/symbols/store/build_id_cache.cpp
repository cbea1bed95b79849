#include "engine/symbols/store/build_id_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "engine/symbols/elf/debug_locator.hpp"
#include "engine/symbols/store/folder_owner.hpp"
#include "os/interruptions.hpp"

namespace perfhost::cache {
namespace {

namespace fs = std::filesystem;

constexpr off_t largest_unasked_copy = 256 << 20;
constexpr std::string_view link_prefix = "../../";

bool is_id(std::string_view name) {
  return name.size() >= 4 && name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// A file that was linked changes with the original, so being there is not enough.
bool is_of_build(const fs::path& path, std::string_view build_id) {
  if (path.filename() == "kallsyms") return static_cast<bool>(kernel::open_regular_file(path));
  const auto elf = symbols::ElfFile::open(path);
  return elf && symbols::build_ids_match(build_id, elf->build_id());
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& each : fs::directory_iterator(folder, error)) {
    names.push_back(each.path().filename());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw std::system_error(error, "cannot read " + folder.string());
  }
  return names;
}

void check(const std::error_code& error, const fs::path& path) {
  if (error) throw std::system_error(error, "cannot change " + path.string());
}

// With the folders above it that are missing.
void make_folder(const fs::path& path, mode_t mode) {
  std::error_code absent;
  if (!fs::exists(path.parent_path(), absent) && path.has_relative_path())
    make_folder(path.parent_path(), mode);
  if (mkdir(path.c_str(), mode) != 0 && errno != EEXIST)
    kernel::throw_errno("cannot change " + path.string());
}

}  // namespace

BuildIdCache::BuildIdCache(const fs::path& folder)
    : folder_((fs::absolute(folder) / "").parent_path()) {}

std::optional<BuildIdCache> BuildIdCache::of(const Host& host) {
  const auto setting = host.setting("buildid.dir");
  if (!setting || setting->value == "/dev/null") return std::nullopt;
  return BuildIdCache(setting->value);
}

fs::path BuildIdCache::link_of(const std::string& id) const {
  return folder_ / ".build-id" / id.substr(0, 2) / id.substr(2);
}

fs::path BuildIdCache::folder_of(const Entry& entry) const {
  return folder_ / fs::path(entry.path).relative_path() / entry.id;
}

// A link that leads anywhere but to an entry is not followed: what it finds may get removed.
std::optional<Entry> BuildIdCache::find(const std::string& id) const {
  std::error_code error;
  const auto target = fs::read_symlink(link_of(id), error).lexically_normal();
  if (!target.native().starts_with(link_prefix) || target.filename() != id) return std::nullopt;
  const auto path = fs::path(target.native().substr(link_prefix.size())).parent_path();
  if (path.empty() || *path.begin() == ".." || !fs::exists(link_of(id), error)) return std::nullopt;
  return Entry{id, (path.native().starts_with('[') ? "" : "/") + path.native()};
}

std::vector<Entry> BuildIdCache::entries() const {
  std::vector<Entry> all;
  for (const auto& start : names_in(folder_ / ".build-id")) {
    if (start.size() != 2) continue;
    for (const auto& rest : names_in(folder_ / ".build-id" / start)) {
      if (auto entry = find(start + rest)) all.push_back(std::move(*entry));
    }
  }
  std::ranges::sort(all, {}, [](const Entry& entry) { return std::tie(entry.path, entry.id); });
  return all;
}

bool BuildIdCache::has(std::string_view build_id) const {
  const fs::path link = symbols::entry_in_cache(folder_.native(), build_id);
  // Old versions of perf link to the file itself.
  return std::ranges::any_of(std::array{link / "elf", link / "vdso", link / "kallsyms", link},
                             [&](const fs::path& path) { return is_of_build(path, build_id); });
}

void BuildIdCache::make_link(const Entry& entry) const {
  const auto link = link_of(entry.id);
  make_folder(link.parent_path(), ACCESSPERMS);
  const auto target = link_prefix / folder_of(entry).lexically_relative(folder_);
  unlink(link.c_str());
  // Another recording may have made it just now.
  if (symlink(target.c_str(), link.c_str()) != 0 && errno != EEXIST) {
    kernel::throw_errno("cannot change " + link.string());
  }
}

void BuildIdCache::store(const Source& source, const Entry& entry, Method method) const {
  // A hard link has the mode of its file, but not the protection of the folders that it was in.
  if (!source.is_public()) chmod(folder_of(entry).c_str(), S_IRWXU);
  const auto target = folder_of(entry) / source.role;
  if (method != Method::replace && is_of_build(target, source.build_id) &&
      (method == Method::link || !is_same_file(target, source.path))) {
    return;
  }
  if (method == Method::link) {
    // A distribution's debug files are large, and can be had again by build id.
    if (source.link_to(target) || source.path.starts_with("/usr/lib/debug/")) return;
    if (source.file && source.file.status().st_size > largest_unasked_copy) {
      throw std::runtime_error("it cannot be linked, and is over 256 MiB");
    }
  }
  source.copy_to(target);
}

// An earlier entry gives way only to one that is whole.
Entry BuildIdCache::add_entry(const Source& source, Method method) const {
  const auto id = symbols::to_hex(source.build_id);
  auto earlier = find(id);
  if (earlier && !fs::is_directory(folder_of(*earlier))) {
    erase(*earlier);
    earlier.reset();
  }
  const bool moves =
      earlier && method == Method::replace && source.role == "elf" && earlier->path != source.path;
  const bool is_new = !earlier || moves;
  const auto entry = is_new ? Entry{id, source.path} : *earlier;
  try {
    make_folder(folder_, S_IRWXU);
    make_folder(folder_of(entry), source.is_public() ? ACCESSPERMS : S_IRWXU);
    store(source, entry, method);
  } catch (const std::runtime_error&) {
    prune(folder_of(entry));
    throw;
  }
  if (is_new) make_link(entry);
  if (moves) erase(*earlier);
  return entry;
}

Entry BuildIdCache::add(const Source& source, Method method, const symbols::HeldFiles* held) const {
  const AsFolderOwner owner(folder_);
  const kernel::HeldInterruptions interruptions;
  auto entry = add_entry(source, method);
  if (source.role != "elf") return entry;
  const symbols::Origin here{.paths = {.held = held}};
  const auto debug_path = symbols::locate({source.path, source.build_id}, here).debug_path;
  if (!debug_path.empty()) {
    auto debug_file = Source::open_held(debug_path, debug_path);
    debug_file.role = "debug";
    store(debug_file, entry, method);
  }
  return entry;
}

void BuildIdCache::prune(fs::path path) const {
  while (path != folder_ && (rmdir(path.c_str()) == 0 || errno == ENOENT))
    path = path.parent_path();
}

void BuildIdCache::erase(const Entry& entry) const {
  const auto link = link_of(entry.id);
  std::error_code error;
  // perf may keep one build under several paths, and the link is to just one.
  if (const auto linked = find(entry.id); !linked || linked->path == entry.path) {
    fs::remove(link, error);
    check(error, link);
    prune(link.parent_path());
  }
  fs::remove_all(folder_of(entry), error);
  check(error, folder_of(entry));
  prune(folder_of(entry).parent_path());
}

Entry BuildIdCache::remove(std::string_view build_id) const {
  const AsFolderOwner owner(folder_);
  const auto entry = find(symbols::to_hex(build_id));
  if (!entry) throw std::runtime_error("this build is not in the cache");
  erase(*entry);
  return *entry;
}

std::vector<Entry> BuildIdCache::purge(const std::string& path) const {
  const std::string name =
      path.starts_with('[') ? fs::path(path).filename() : fs::weakly_canonical(fs::absolute(path));
  const AsFolderOwner owner(folder_);
  std::vector<Entry> purged;
  for (const auto& id : names_in(folder_ / fs::path(name).relative_path())) {
    // The path may be a folder's, with programs whose names look like ids.
    if (is_id(id) && fs::is_symlink(link_of(id))) purged.push_back({id, name});
  }
  if (purged.empty()) throw std::runtime_error("it is not in the cache");
  for (const auto& entry : purged) erase(entry);
  return purged;
}

std::vector<Entry> BuildIdCache::purge_all() const {
  const AsFolderOwner owner(folder_);
  auto all = entries();
  for (const auto& entry : all) erase(entry);
  return all;
}

}  // namespace perfhost::cache
