#include "engine/symbols/dwarf/shared_debug_info.hpp"

#include <algorithm>

#include "engine/base/executor.hpp"

namespace perfhost::symbols {

namespace {

// Each reader lists all the units for itself, which is worth it only with this much to read.
constexpr std::size_t bytes_for_each_reader = 16 << 20;

}  // namespace

std::unique_ptr<SharedDebugInfo> SharedDebugInfo::open(const LocatedFiles& files,
                                                       CodeIndex::AliasesAt aliases_at,
                                                       std::int64_t built) {
  auto file = DwarfFile::open(files, DebugInfo::unused_sections);
  if (!file) return nullptr;
  auto shared = std::make_unique<SharedDebugInfo>();
  shared->aliases_at_ = std::move(aliases_at);
  shared->built_ = built;
  shared->split_files_ = std::make_unique<SplitFiles>(files);
  auto& readers = shared->readers_;
  auto& first = readers.emplace_back();
  // With more readers than threads, a thread seldom needs the one that another has.
  const std::size_t size = file->elf().debug_bytes("info").size();
  while (readers.size() < std::min(size / bytes_for_each_reader, 5 * thread_count() - 4)) {
    auto twin = file->open_twin(files, DebugInfo::unused_sections);
    if (!twin) break;
    readers.emplace_back().file = std::move(twin);
  }
  first.file = std::move(file);
  shared->first_ = &shared->started(first).index();
  return shared;
}

DebugInfo& SharedDebugInfo::started(Reader& reader) const {
  if (reader.info) return *reader.info;
  auto file = std::exchange(reader.file, std::nullopt);
  if (!file) throw std::bad_alloc();  // As it did when it was first started.
  return reader.info.emplace(std::move(*file), aliases_at_, built_, *split_files_, first_);
}

}  // namespace perfhost::symbols
