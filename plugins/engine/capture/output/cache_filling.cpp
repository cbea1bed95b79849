#include "engine/capture/output/cache_filling.hpp"

#include <fmt/format.h>

#include "engine/symbols/store/folder_owner.hpp"
#include "engine/symbols/store/held_files.hpp"
#include "support/printable.hpp"

namespace perfhost::capture {
namespace {

// Listing the kernel's symbols takes some 70 ms, which would be most of a short recording's time.
// They are needed only once that kernel no longer runs.
constexpr std::uint64_t nanoseconds_worth_kernel_symbols = 1'000'000'000;

// A link is overwritten with its file.
cache::Method method_for(const cache::Source& source) {
  constexpr off_t largest_quick_copy = 256 << 20;
  return source.role == "elf" && !symbols::is_packaged(source.path) &&
                 source.file.status().st_size <= largest_quick_copy
             ? cache::Method::copy
             : cache::Method::link;
}

// Stripping keeps the build id.
bool has_more_than_cached(const cache::BuildIdCache& cache, std::string_view build_id,
                          const std::string& path) {
  const auto id = symbols::to_hex(build_id);
  const auto cached = cache.folder() / ".build-id" / id.substr(0, 2) / id.substr(2) / "elf";
  std::error_code absent;
  const auto size = std::filesystem::file_size(path, absent);
  return !absent && size > std::filesystem::file_size(cached, absent);
}

}  // namespace

std::vector<std::string> fill_cache(const cache::BuildIdCache& cache,
                                    const kernel::Machine& machine, const symbols::HeldFiles& held,
                                    std::span<const perfdata::BuildId> sampled,
                                    const Totals& totals) {
  const cache::AsFolderOwner owner(cache.folder());
  const bool keeps_kernel =
      totals.nanoseconds >= nanoseconds_worth_kernel_symbols && !owner.is_stranger();
  std::vector<std::string> problems;
  for (const auto& file : sampled) {
    if (file.in_kernel && (file.path != kernel::kernel_name || !keeps_kernel)) continue;
    try {
      const auto held_path = held.path_of({file.path, file.bytes});
      const bool is_cached = cache.has(file.bytes);
      if (is_cached && !has_more_than_cached(cache, file.bytes, held_path)) continue;
      const auto source = held_path.empty() ? cache::Source::open(machine, file.path)
                                            : cache::Source::open_held(file.path, held_path);
      if (!file.bytes.starts_with(source.build_id)) throw std::runtime_error("it has changed");
      const auto method = method_for(source);
      if (is_cached && method == cache::Method::link) continue;
      cache.add(source, is_cached ? cache::Method::replace : method, &held);
    } catch (const std::runtime_error& error) {
      problems.push_back(
          printable(fmt::format("{} is not in the build-id cache: {}", file.path, error.what())));
    }
  }
  return problems;
}

}  // namespace perfhost::capture
