#include "engine/capture/open/uncore_readers.hpp"

#include <fmt/format.h>

#include <set>

#include "system/sysfs.hpp"

namespace perfhost::capture {

const UncoreReaders::Domains& UncoreReaders::domains_of(int cpu) {
  const auto [entry, is_new] = domains_.try_emplace(cpu);
  if (is_new) {
    const auto place = machine_.cpu_place(cpu);
    const auto cache = kernel::number_in(
        fmt::format("{}/devices/system/cpu/cpu{}/cache/index3/id", machine_.sys_root, cpu));
    entry->second = {place.socket, place.die, cache.value_or(-1), place.cluster, cpu};
  }
  return entry->second;
}

std::vector<int> UncoreReaders::serving(std::span<const int> cpus,
                                        const std::vector<int>& readers) {
  std::set<int> chosen;
  for (const int cpu : cpus) {
    auto nearest = readers;
    for (std::size_t level = 0; level < Domains().size() && nearest.size() > 1; ++level) {
      auto nearer = nearest;
      std::erase_if(
          nearer, [&](int reader) { return domains_of(reader)[level] != domains_of(cpu)[level]; });
      if (nearer.empty()) break;
      nearest = std::move(nearer);
    }
    chosen.insert(nearest.begin(), nearest.end());
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace perfhost::capture
