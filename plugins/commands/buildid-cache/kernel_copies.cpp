#include "kernel_copies.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "engine/symbols/kernel/kernel_copy.hpp"
#include "engine/symbols/store/folder_owner.hpp"
#include "frontend/workflows/scratch_folder.hpp"
#include "system/sysfs.hpp"

namespace perfhost {
namespace {

namespace fs = std::filesystem;

constexpr auto copies_name = symbols::kernel_copies_in_cache;

// Each boot puts the code elsewhere, and each load of a module too.
bool has_same_layout(const kernel::Machine& one, const kernel::Machine& other) {
  const auto is_same = [](const kernel::Module& first, const kernel::Module& second) {
    return first.name == second.name && first.start == second.start;
  };
  return one.kernel_text().start == other.kernel_text().start &&
         std::ranges::equal(one.modules(), other.modules(), is_same);
}

// perf's stamp goes down to hundredths of a second.
std::string time_stamp() {
  using namespace std::chrono_literals;
  const auto now = std::chrono::system_clock::now();
  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  std::tm local{};
  localtime_r(&seconds, &local);
  return fmt::format("{:%Y%m%d%H%M%S}{:02}", local, now.time_since_epoch() % 1s / 10ms);
}

}  // namespace

cache::Entry add_kernel_copy(const cache::BuildIdCache& cache, const fs::path& core) {
  if (core.filename() != "kcore") throw std::runtime_error("expected a file named kcore");
  const auto proc = fs::absolute(core).parent_path();
  const kernel::Machine original{.proc_root = proc, .sys_root = proc.parent_path() / "sys"};
  symbols::check_kernel_can_be_copied(original);
  const auto build_id = original.kernel_build_id();
  if (build_id.empty())
    throw std::runtime_error("there is no build id in " + original.sys_root + "/kernel/notes");
  cache::Entry entry{symbols::to_hex(build_id), copies_name};
  const auto builds = cache.folder() / copies_name / entry.id;
  for (const auto& earlier : kernel::names_in(builds)) {
    if (has_same_layout(original, {.proc_root = builds / earlier})) return entry;
  }
  // Only root may read the original, and only the cache's owner is to write there.
  const frontend::Scratch scratch;
  symbols::copy_kernel(original, scratch.path());
  std::vector<cache::Source> parts;
  for (const std::string name : {"kcore", "modules", "kallsyms"})
    parts.push_back(
        {copies_name, build_id, name, kernel::open_regular_file(scratch.path() + "/" + name)});
  const cache::AsFolderOwner owner(cache.folder());
  if (owner.is_stranger()) throw std::runtime_error("the cache is another user's");
  if (fs::create_directories(cache.folder())) fs::permissions(cache.folder(), fs::perms::owner_all);
  const auto folder = builds / time_stamp();
  fs::create_directories(folder);
  for (const auto& part : parts) part.copy_to(folder / part.role);
  return entry;
}

std::vector<cache::Entry> list_kernel_copies(const cache::BuildIdCache& cache) {
  std::vector<cache::Entry> entries;
  for (const auto& id : kernel::names_in(cache.folder() / copies_name))
    entries.push_back({id, copies_name});
  return entries;
}

std::vector<cache::Entry> purge_kernel_copies(const cache::BuildIdCache& cache) {
  const cache::AsFolderOwner owner(cache.folder());
  auto entries = list_kernel_copies(cache);
  fs::remove_all(cache.folder() / copies_name);
  return entries;
}

}  // namespace perfhost
