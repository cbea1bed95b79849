#include "capture/cache_filling.hpp"

#include <fmt/core.h>

#include "cache/folder_owner.hpp"

namespace perfhost::capture {
namespace {

// Listing the kernel's symbols takes some 70 ms, which would be most of a short recording's time.
// They are needed only once that kernel no longer runs.
constexpr std::uint64_t nanoseconds_worth_kernel_symbols = 1'000'000'000;

}  // namespace

std::vector<std::string> fill_cache(const cache::BuildIdCache& cache,
                                    const kernel::Machine& machine,
                                    std::span<const perfdata::BuildId> sampled,
                                    const Totals& totals) {
  const cache::AsFolderOwner owner(cache.folder());
  const bool keeps_kernel =
      totals.nanoseconds >= nanoseconds_worth_kernel_symbols && !owner.is_stranger();
  std::vector<std::string> problems;
  for (const auto& file : sampled) {
    if (file.in_kernel && (file.path != perfdata::kernel_name || !keeps_kernel)) continue;
    try {
      if (cache.has(file.bytes)) continue;
      const auto source = cache::Source::open(machine, file.path);
      if (!file.bytes.starts_with(source.build_id)) throw std::runtime_error("it has changed");
      cache.add(source, cache::Method::link);
    } catch (const std::runtime_error& error) {
      problems.push_back(
          fmt::format("{} is not in the build-id cache: {}", file.path, error.what()));
    }
  }
  return problems;
}

}  // namespace perfhost::capture
