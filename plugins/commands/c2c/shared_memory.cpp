#include "shared_memory.hpp"

#include <algorithm>

#include "support/ids.hpp"

namespace perfhost::c2c {
namespace {

// Shared memory without a file. Many mappings have one name, and offsets in them are not known, so
// without a physical address only a child's copy at the same address is the same one.
bool is_nameless_mapping(std::string_view path) {
  return std::ranges::any_of(std::array{"/dev/zero", "/memfd:", "/SYSV"},
                             [&](std::string_view start) { return path.starts_with(start); });
}

}  // namespace

SharedMemory::SharedMemory(const Accesses& accesses, const Profile& profile,
                           std::uint64_t line_size)
    : profile_(profile), line_size_(line_size) {
  Memo seen;
  for (const auto& access : accesses.all)
    seen.get(access.location,
             [&] { return files_of_code_.insert(profile.location(access.location).file).second; });
}

// Each process has its own copy of a program's variables, and of anonymous memory.
bool SharedMemory::may_be_shared(const Location& data) const {
  const auto file = profile_.file(data.file);
  if (is_nameless_mapping(file.path)) return true;
  return file.kind == PERFHOST_FILE_PROGRAM && file.path.starts_with('/') &&
         !file.path.starts_with("//anon") && !file.path.starts_with("/anon_hugepage") &&
         !files_of_code_.contains(data.file) && profile_.symbol(data.symbol).unknown;
}

std::set<SharedMemory::Identity> SharedMemory::identities_of(std::span<const Access> run) const {
  const auto& first = run.front();
  if (first.owner == Access::kernel) return {};
  const auto data = profile_.location(first.data_location);
  const bool is_nameless = is_nameless_mapping(profile_.file(data.file).path);
  const std::uint64_t line_in_file = is_nameless ? 0 : data.address / line_size_;
  std::set<Identity> found;
  for (const auto& access : run) {
    if (access.physical_address != 0)
      found.insert({data.file, line_in_file, access.physical_address / line_size_, 0});
  }
  if (!found.empty() || !may_be_shared(data)) return found;
  return {{data.file, line_in_file, 0, is_nameless ? first.address / line_size_ : 0}};
}

std::optional<std::size_t> SharedMemory::find(std::span<const Access> run) const {
  if (lines_.empty()) return std::nullopt;
  for (const auto& identity : identities_of(run)) {
    if (const auto known = lines_.find(identity); known != lines_.end()) return known->second;
  }
  return std::nullopt;
}

void SharedMemory::remember(std::span<const Access> run, std::size_t line) {
  for (const auto& identity : identities_of(run)) lines_.emplace(identity, line);
}

}  // namespace perfhost::c2c
