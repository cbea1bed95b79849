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

HeldFiles::Identity identify(const ElfFile& elf, bool by_checksum = false) {
  auto build_id = by_checksum ? "" : elf.build_id().substr(0, 20);
  const std::uint32_t checksum = build_id.empty() ? checksum_of(elf) : 0;
  return {std::move(build_id), checksum};
}

HeldFiles::Identity identify(const kernel::FileDescriptor& file, std::uint64_t image_offset = 0) {
  const auto elf = ElfFile::open(file, image_offset);
  return elf ? identify(*elf, image_offset != 0) : HeldFiles::Identity();
}

// JITs map such a file twice, to write and to run, and piece by piece.
bool is_shared_memory(const kernel::MappingRecord& mapping) {
  return (mapping.flags & MAP_SHARED) != 0 && path_when_present(mapping.path) != mapping.path;
}

bool may_be_of_inner_image(const kernel::MappingRecord& mapping) {
  return (mapping.protection & PROT_EXEC) != 0 && !is_shared_memory(mapping);
}

bool needs_checksum(const kernel::MappingRecord& mapping, const HeldFiles::Occasion& occasion) {
  return !occasion.keeps_builds && kernel::is_memfd(mapping.path);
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
    passed_over_.try_emplace(key_of(path, identity), path, identity.image_offset);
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
  for (const auto& link : kernel::descriptors_of_memfd(origin_.here, mapping)) {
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

// One descriptor and one copy serve all the images of a file.
const HeldFiles::Held* HeldFiles::share_archive(const Held& held) {
  if (held.identity.image_offset == 0) return nullptr;
  const std::scoped_lock lock(mutex_);
  for (auto entry = held_.lower_bound({held.path, 0});
       entry != held_.end() && entry->first.first == held.path; ++entry) {
    const auto& status = entry->second.status;
    if (!is_same_file(status, held.status) ||
        date_of(status.st_mtim) != date_of(held.status.st_mtim))
      continue;
    sharers_[key_of(held.path, held.identity)] = entry->first;
    return &entry->second;
  }
  return nullptr;
}

const HeldFiles::Held& HeldFiles::keep(Held held, bool deserves_copy) {
  if (const auto* archive = share_archive(held)) return *archive;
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

HeldFiles::SeenKey HeldFiles::seen_key_of(const kernel::MappingRecord& mapping, bool is_own_code) {
  return {std::string(mapping.path), mapping.inode, std::string(mapping.build_id),
          !is_own_code && may_be_of_inner_image(mapping) ? std::optional(mapping.file_offset)
                                                         : std::nullopt};
}

HeldFiles::Identity HeldFiles::hold(const kernel::MappingRecord& mapping,
                                    const Occasion& occasion) {
  if (is_anonymous(mapping.path) || !mapping.path.starts_with('/')) return {};
  const RecordedFile recorded{std::string(mapping.path), std::string(mapping.build_id),
                              mapping.inode};
  if (!recorded.build_id.empty()) {
    if ((mapping.protection & PROT_EXEC) == 0) return {recorded.build_id};
    const auto held = held_.find({recorded.build_id, 0});
    if (held == held_.end() && !has_room_for(recorded.path)) {
      pass_over(recorded.path, {recorded.build_id});
      return {recorded.build_id};
    }
    if (held != held_.end() && held->second.code.is_mapped_by(mapping) &&
        !needs_checksum(mapping, occasion)) {
      return {recorded.build_id};
    }
  }
  auto seen = seen_.find(seen_key_of(mapping, true));
  if (seen == seen_.end() || !seen->second.code.is_mapped_by(mapping))
    seen = seen_.find(seen_key_of(mapping, false));
  if (seen != seen_.end()) {
    const auto& [path_to_stat, status, identity, code] = seen->second;
    if (path_to_stat.empty() || is_untouched(path_to_stat, status)) return identity;
  }
  return hold_anew(recorded, mapping, occasion);
}

HeldFiles::Identity HeldFiles::hold_anew(const RecordedFile& recorded,
                                         const kernel::MappingRecord& mapping,
                                         const Occasion& occasion) {
  auto found = find(recorded, mapping);
  auto elf = found ? ElfFile::open(found->file) : std::nullopt;
  if (!elf && is_shared_memory(mapping) && mapping.file_offset != 0) {
    // A JIT's, with many more mappings to come.
    return (seen_[seen_key_of(mapping, false)] = {.identity = {recorded.build_id}}).identity;
  }
  if (!found) return {recorded.build_id};
  const bool is_own_code = elf && CodeExtent::of(*elf).is_mapped_by(mapping);
  const auto offset = !is_own_code && may_be_of_inner_image(mapping)
                          ? find_inner_image(found->file, mapping)
                          : std::nullopt;
  if (offset) elf = ElfFile::open(found->file, *offset);
  if (elf) {
    found->identity = identify(*elf, offset || needs_checksum(mapping, occasion));
    found->identity.image_offset = offset.value_or(0);
    found->code = CodeExtent::of(*elf);
  }
  found->path = recorded.path;
  found->status = found->file.status();
  if (recorded.build_id.empty() && !was_mapped_as_it_is(*found, mapping, occasion.mapped_by))
    return {};
  Seen seen{recorded.path, found->status, found->identity, found->code};
  if (elf && has_room_for(recorded.path, found->file.get())) {
    const auto& kept = keep(std::move(*found), occasion.deserves_copy);
    if (is_same_file(kept.status, seen.status)) seen.path_to_stat = path_to(kept.file);
  } else if (elf) {
    pass_over(recorded.path, seen.identity);
  }
  seen_.insert_or_assign(seen_key_of(mapping, is_own_code), seen);
  return seen.identity;
}

std::string HeldFiles::path_of(const RecordedFile& recorded) const {
  const std::scoped_lock lock(mutex_);
  const auto key = key_of(recorded.path, {recorded.build_id, recorded.inode.checksum()});
  const auto sharer = sharers_.find(key);
  const auto entry = held_.find(sharer != sharers_.end() ? sharer->second : key);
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
  for (const auto& [key, passed] : passed_over_) {
    const auto& path = passed.first;
    const auto file = kernel::open_regular_file(path);
    if (!file || key_of(path, identify(file, passed.second)) != key) paths.push_back(path);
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
