#include "symbols/held_files.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "kernel/processes.hpp"
#include "kernel/sudo.hpp"
#include "symbols/debug_locator.hpp"
#include "symbols/perf_map.hpp"

namespace perfhost::symbols {
namespace {

constexpr std::size_t most_files = 4096;
constexpr std::size_t most_container_roots = 8;

std::string path_to(const kernel::FileDescriptor& file) {
  return file ? "/proc/self/fd/" + std::to_string(file.get()) : "";
}

std::string build_id_of(const kernel::FileDescriptor& file) {
  const auto elf = ElfFile::open(file);
  return elf ? elf->build_id().substr(0, 20) : "";
}

kernel::FileDescriptor open_if_recorded(const std::string& path, const RecordedFile& recorded) {
  auto file = kernel::open_regular_file(path);
  const bool matches =
      file && (recorded.build_id.empty() ? has_inode(file, recorded.inode)
                                         : build_ids_match(recorded.build_id, build_id_of(file)));
  return matches ? std::move(file) : kernel::FileDescriptor();
}

}  // namespace

HeldFiles::Key HeldFiles::key_of(const RecordedFile& recorded) {
  if (!recorded.build_id.empty()) return {recorded.build_id, 0};
  // The filesystems of two containers count their inodes alike, but not their generations.
  return {recorded.path, recorded.inode.number ^ (recorded.inode.generation << 32)};
}

// Events and output files need descriptors too.
bool HeldFiles::is_full() const {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return held_.size() >= std::min<rlim_t>(most_files, limit.rlim_cur / 4);
}

std::optional<HeldFiles::Held> HeldFiles::find(const RecordedFile& recorded,
                                               const kernel::MappingRecord& mapping) {
  const std::string path(path_when_present(recorded.path));
  if (auto file = open_if_recorded(path, recorded)) return Held{std::move(file)};
  // A process that has already ended may have left others in its container.
  auto roots = container_roots_;
  roots.push_front(kernel::root_of(machine_, mapping.pid));
  for (const auto& root : roots) {
    auto file = open_if_recorded(root + path, recorded);
    if (!file) continue;
    if (std::ranges::count(container_roots_, root) == 0) container_roots_.push_front(root);
    if (container_roots_.size() > most_container_roots) container_roots_.pop_back();
    LocatedFiles files{path_to(file)};
    add_debug_files(files, path, {.paths = {.root = root}});
    return Held{std::move(file), kernel::open_regular_file(files.debug_path)};
  }
  for (const auto& link : kernel::links_to(machine_, mapping)) {
    if (auto file = open_if_recorded(link, recorded)) return Held{std::move(file)};
  }
  return std::nullopt;
}

void HeldFiles::keep(const RecordedFile& recorded, Held held) {
  held.path = recorded.path;
  held.build_id = build_id_of(held.file);
  const auto shared = std::make_shared<Held>(std::move(held));
  const std::scoped_lock lock(mutex_);
  held_.emplace(key_of(recorded), shared);
  if (!shared->build_id.empty()) held_.emplace(Key(shared->build_id, 0), shared);
}

std::string HeldFiles::hold(const kernel::MappingRecord& mapping) {
  if (is_anonymous(mapping.path) ||
      (mapping.path.starts_with("/memfd:") && mapping.build_id.empty())) {
    if (!awaited_maps_.contains(mapping.pid) && !held_.contains({perf_map_path(mapping.pid), 0})) {
      awaited_maps_[mapping.pid] = kernel::perf_map_of(machine_, mapping.pid);
    }
    return {};
  }
  if (!mapping.path.starts_with('/')) return {};
  const RecordedFile recorded{std::string(mapping.path), std::string(mapping.build_id),
                              mapping.inode};
  const auto key = key_of(recorded);
  if (!held_.contains(key) && !is_full()) {
    if (auto found = find(recorded, mapping)) keep(recorded, std::move(*found));
  }
  const auto held = held_.find(key);
  return held != held_.end() ? held->second->build_id : "";
}

void HeldFiles::hold_perf_maps() {
  std::erase_if(awaited_maps_, [this](const auto& awaited) {
    const auto& [pid, path] = awaited;
    auto file = kernel::open_regular_file(path);
    if (!file) return access(kernel::root_of(machine_, pid).c_str(), F_OK) != 0;
    const bool is_its_own = JitFile::at(path, {.pid = pid}, machine_).refusal.empty();
    if (is_its_own && !is_full()) keep({perf_map_path(pid)}, {std::move(file)});
    return true;
  });
}

std::string HeldFiles::path_of(const RecordedFile& recorded) const {
  const std::scoped_lock lock(mutex_);
  const auto held = held_.find(key_of(recorded));
  return held != held_.end() ? path_to(held->second->file) : "";
}

std::string HeldFiles::debug_path_of(const std::string& build_id) const {
  const std::scoped_lock lock(mutex_);
  const auto held = held_.find({build_id, 0});
  return held != held_.end() ? path_to(held->second->debug_file) : "";
}

bool HeldFiles::has_uncached_stray(bool has_cache_failed) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(held_, [&](const auto& entry) {
    const auto& held = *entry.second;
    if (!held.build_id.empty() && !has_cache_failed) return false;
    const auto own = held.file.status();
    // Once its process has ended, nothing would show whose it was.
    if (held.path.starts_with("/tmp/perf-") && !kernel::is_trusted_owner(own.st_uid)) return true;
    struct stat present{};
    return stat(held.path.c_str(), &present) != 0 || present.st_ino != own.st_ino ||
           present.st_dev != own.st_dev;
  });
}

}  // namespace perfhost::symbols
