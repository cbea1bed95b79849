// The CPUs' caches, from sysfs or from a recording.
#pragma once

#include "abi/bytes.hpp"
#include "engine/capture/count/measurement.hpp"

namespace perfhost::counts {

struct CpuCache {
  std::uint32_t level = 0;
  std::uint32_t line_bytes = 0;
  std::uint32_t sets = 0;
  std::uint32_t ways = 0;
  std::string kind;  // "Data", "Instruction" or "Unified".
  std::string size;  // Such as "32K".
  std::string cpus;  // Such as "0-3,8".

  auto operator<=>(const CpuCache&) const = default;
};

std::vector<CpuCache> read_caches(const kernel::Machine& machine);

// The content of a recording's feature. Decoding throws kernel::MalformedData.
std::string encode_caches(std::span<const CpuCache> caches);
std::vector<CpuCache> decode_caches(kernel::ByteReader reader);

void add_caches(std::span<const CpuCache> caches, Topology& topology);

// Throws unless some CPU has a cache of that level, where `last_cache` stands for any.
void check_cache_level(const Topology& topology, int level);

}  // namespace perfhost::counts
