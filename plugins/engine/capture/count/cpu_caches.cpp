#include "engine/capture/count/cpu_caches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <set>

#include "system/sysfs.hpp"

namespace perfhost::counts {

constexpr std::uint32_t caches_version = 1;

std::vector<CpuCache> read_caches(const kernel::Machine& machine) {
  std::set<CpuCache> caches;
  for (const int cpu : machine.online_cpus()) {
    const auto folder = fmt::format("{}/devices/system/cpu/cpu{}/cache/", machine.sys_root, cpu);
    for (const auto& name : kernel::names_in(folder)) {
      if (!name.starts_with("index")) continue;
      const auto path = [&](const char* file) {
        return fmt::format("{}{}/{}", folder, name, file);
      };
      const auto number = [&](const char* file) {
        return static_cast<std::uint32_t>(kernel::number_in(path(file)).value_or(0));
      };
      caches.insert({number("level"), number("coherency_line_size"), number("number_of_sets"),
                     number("ways_of_associativity"), kernel::first_line_of(path("type")),
                     kernel::first_line_of(path("size")),
                     kernel::first_line_of(path("shared_cpu_list"))});
    }
  }
  return {caches.begin(), caches.end()};
}

std::string encode_caches(std::span<const CpuCache> caches) {
  kernel::ByteWriter out;
  out.u32(caches_version).u32(caches.size());
  for (const auto& cache : caches) {
    out.u32(cache.level).u32(cache.line_bytes).u32(cache.sets).u32(cache.ways);
    out.counted_text(cache.kind).counted_text(cache.size).counted_text(cache.cpus);
  }
  return out.bytes();
}

std::vector<CpuCache> decode_caches(kernel::ByteReader reader) {
  std::vector<CpuCache> caches;
  if (reader.u32() != caches_version) return caches;
  for (std::uint32_t left = reader.u32(); left != 0; --left) {
    caches.push_back({reader.u32(), reader.u32(), reader.u32(), reader.u32(),
                      std::string(reader.counted_text()), std::string(reader.counted_text()),
                      std::string(reader.counted_text())});
  }
  return caches;
}

void add_caches(std::span<const CpuCache> caches, Topology& topology) {
  for (const auto& cache : caches) {
    if (cache.kind == "Instruction" || cache.cpus.empty()) continue;
    const auto cpus = kernel::parse_cpu_list(cache.cpus);
    for (const int cpu : cpus) {
      if (const auto address = topology.find(cpu); address != topology.end())
        address->second.caches[static_cast<int>(cache.level)] = cpus.front();
    }
  }
}

void check_cache_level(const Topology& topology, int level) {
  const auto has_it = [level](const auto& cpu) {
    const auto& caches = cpu.second.caches;
    return level == last_cache ? !caches.empty() : caches.contains(level);
  };
  if (std::ranges::any_of(topology, has_it)) return;
  throw Error(level == last_cache ? "nothing says which CPUs share a cache"
                                  : fmt::format("no CPU is known to have an L{} cache", level));
}

}  // namespace perfhost::counts
