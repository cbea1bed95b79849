#include "engine/symbols/store/held_files.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>

#include "engine/symbols/elf/checksum.hpp"
#include "engine/symbols/elf/debug_locator.hpp"
#include "engine/symbols/jit/perf_map.hpp"
#include "os/folder_entry.hpp"
#include "system/processes.hpp"

namespace perfhost::symbols {
namespace {

using kernel::date_of;

constexpr std::size_t most_files = 4096;
constexpr std::size_t most_container_roots = 8;

std::string path_to(const kernel::FileDescriptor& file) {
  return file ? kernel::path_of_descriptor(file) : "";
}

HeldFiles::Identity identify(const kernel::FileDescriptor& file) {
  const auto elf = ElfFile::open(file);
  if (!elf) return {};
  auto build_id = elf->build_id().substr(0, 20);
  const std::uint32_t checksum = build_id.empty() ? checksum_of(*elf) : 0;
  return {std::move(build_id), checksum};
}

kernel::FileDescriptor open_if_recorded(const std::string& path, const RecordedFile& recorded) {
  auto file = kernel::open_regular_file(path);
  const bool matches = file && (recorded.build_id.empty()
                                    ? has_inode(file, recorded.inode)
                                    : build_ids_match(recorded.build_id, identify(file).build_id));
  return matches ? std::move(file) : kernel::FileDescriptor();
}

bool is_same_file(const struct stat& one, const struct stat& other) {
  return one.st_ino == other.st_ino && one.st_dev == other.st_dev;
}

// Unlike the time of modification, that of change cannot be set back.
bool is_untouched(const std::string& path, const struct stat& before) {
  struct stat now{};
  return stat(path.c_str(), &now) == 0 && is_same_file(now, before) &&
         now.st_size == before.st_size && date_of(now.st_ctim) == date_of(before.st_ctim);
}

}  // namespace

bool is_packaged(std::string_view path) {
  return (path.starts_with("/usr/") && !path.starts_with("/usr/local/")) ||
         path.starts_with("/lib/") || path.starts_with("/nix/store/") || path.starts_with("/snap/");
}

HeldFiles::Key HeldFiles::key_of(const std::string& path, const Identity& identity) {
  return {identity.build_id.empty() ? path : identity.build_id, identity.checksum};
}

// Each may take three descriptors, and events and output files need some too. Since the lowest free
// number is given out, that of a file just opened tells how many are left.
// Half of the room is kept for files that people rebuild.
bool HeldFiles::has_room_for(std::string_view path, int newest_descriptor) const {
  constexpr rlim_t spare = 16;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t room = std::min<rlim_t>(most_files, limit.rlim_cur / 6);
  return held_.size() < (is_packaged(path) ? room / 2 : room) &&
         static_cast<rlim_t>(newest_descriptor) + spare <= limit.rlim_cur;
}

void HeldFiles::pass_over(const std::string& path, const Identity& identity) {
  const std::scoped_lock lock(mutex_);
  if (!held_.contains(key_of(path, identity)))
    passed_over_.try_emplace(key_of(path, identity), path);
}

std::optional<HeldFiles::Held> HeldFiles::find(const RecordedFile& recorded,
                                               const kernel::MappingRecord& mapping) {
  const std::string path(path_when_present(recorded.path));
  if (auto file = open_if_recorded(path, recorded)) return Held{std::move(file)};
  // A process that has already ended may have left others in its container.
  auto roots = container_roots_;
  roots.push_front(kernel::root_of(origin_.here, mapping.pid));
  for (const auto& root : roots) {
    auto file = open_if_recorded(root + path, recorded);
    if (!file) continue;
    if (std::ranges::count(container_roots_, root) == 0) container_roots_.push_front(root);
    if (container_roots_.size() > most_container_roots) container_roots_.pop_back();
    LocatedFiles files{path_to(file)};
    add_debug_files(files, path, {.paths = {.root = root}});
    return Held{std::move(file), kernel::open_regular_file(files.debug_path)};
  }
  for (const auto& link : kernel::links_to(origin_.here, mapping)) {
    if (auto file = open_if_recorded(link, recorded)) return Held{std::move(file)};
  }
  return std::nullopt;
}

// The record is read a moment after it was made, and a file that is overwritten keeps its inode.
bool HeldFiles::was_mapped_as_it_is(const Held& held, const kernel::MappingRecord& mapping,
                                    kernel::Date mapped_by) const {
  if (date_of(held.status.st_ctim) <= mapped_by) return true;
  if (date_of(held.status.st_mtim) > mapped_by) return false;
  // It may only have been deleted or renamed. `cp -p` looks alike, but not while the file runs.
  return held.status.st_nlink == 0 || is_packaged(held.path) ||
         std::ranges::any_of(kernel::links_to(origin_.here, mapping), [&](const auto& link) {
           struct stat running{};
           return stat(link.c_str(), &running) == 0 && is_same_file(running, held.status);
         });
}

const HeldFiles::Held& HeldFiles::keep(Held held, bool deserves_copy) {
  const auto key = key_of(held.path, held.identity);
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = held_.try_emplace(key, std::move(held));
  auto& kept = entry->second;
  if (!is_new || !deserves_copy || is_packaged(kept.path)) return kept;
  const auto is_needed = [this, &kept] {
    const auto& id = kept.identity.build_id;
    if (id.empty() || origin_.paths.cache_folder.empty()) return true;
    const auto cached = cache_entry(origin_, id) + "/elf";
    struct stat status{};
    return stat(cached.c_str(), &status) != 0 || is_same_file(status, kept.status) ||
           status.st_size < kept.status.st_size || !has_build_id(cached, id);
  };
  copier_.add({&kept.file, kept.status, is_needed, [this, &kept](kernel::FileDescriptor copy) {
                 const std::scoped_lock again(mutex_);
                 kept.copy = std::move(copy);
               }});
  return kept;
}

HeldFiles::Identity HeldFiles::hold(const kernel::MappingRecord& mapping,
                                    const Occasion& occasion) {
  if (is_anonymous(mapping.path) || !mapping.path.starts_with('/')) return {};
  const RecordedFile recorded{std::string(mapping.path), std::string(mapping.build_id),
                              mapping.inode};
  const bool has_id = !recorded.build_id.empty();
  const bool is_code = (mapping.protection & PROT_EXEC) != 0;
  if (has_id && (!is_code || held_.contains({recorded.build_id, 0}))) return {recorded.build_id};
  if (has_id && !has_room_for(recorded.path)) {
    pass_over(recorded.path, {recorded.build_id});
    return {recorded.build_id};
  }
  if (const auto seen = seen_.find({recorded.path, recorded.inode}); seen != seen_.end()) {
    const auto& [path_to_stat, status, identity] = seen->second;
    if (is_untouched(path_to_stat, status)) return identity;
  }
  auto found = find(recorded, mapping);
  if (!found) return {recorded.build_id};
  found->path = recorded.path;
  found->identity = identify(found->file);
  found->status = found->file.status();
  if (!has_id && !was_mapped_as_it_is(*found, mapping, occasion.mapped_by)) return {};
  Seen seen{recorded.path, found->status, found->identity};
  const bool is_elf = !seen.identity.build_id.empty() || seen.identity.checksum != 0;
  if (is_elf && has_room_for(recorded.path, found->file.get())) {
    const auto& kept = keep(std::move(*found), occasion.deserves_copy);
    if (is_same_file(kept.status, seen.status)) seen.path_to_stat = path_to(kept.file);
  } else if (is_elf) {
    pass_over(recorded.path, seen.identity);
  }
  if (!has_id) seen_[{recorded.path, recorded.inode}] = seen;
  return seen.identity;
}

std::string HeldFiles::path_of(const RecordedFile& recorded) const {
  const std::scoped_lock lock(mutex_);
  const auto entry =
      held_.find(key_of(recorded.path, {recorded.build_id, recorded.inode.checksum()}));
  if (entry == held_.end()) return {};
  const auto& held = entry->second;
  const auto original = path_to(held.file);
  return held.copy && !is_untouched(original, held.status) ? path_to(held.copy) : original;
}

std::string HeldFiles::debug_path_of(const std::string& build_id) const {
  const std::scoped_lock lock(mutex_);
  const auto held = held_.find({build_id, 0});
  return held != held_.end() ? path_to(held->second.debug_file) : "";
}

std::vector<std::string> HeldFiles::lost() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> paths;
  for (const auto& [key, path] : passed_over_) {
    const auto file = kernel::open_regular_file(path);
    if (!file || key_of(path, identify(file)) != key) paths.push_back(path);
  }
  return paths;
}

bool HeldFiles::has_stray() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(held_, [](const auto& entry) {
    const auto& held = entry.second;
    return !held.identity.build_id.empty() && !is_untouched(held.path, held.status);
  });
}

}  // namespace perfhost::symbols
