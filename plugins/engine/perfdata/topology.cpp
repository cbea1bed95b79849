#include "engine/perfdata/topology.hpp"

#include "system/machine.hpp"

namespace perfhost::perfdata {
namespace {

using kernel::ByteReader;
using Cpus = std::map<int, RecordedCpu>;

void skip_texts(ByteReader& reader) {
  for (std::uint32_t left = reader.u32(); left != 0; --left) reader.counted_text();
}

void read_places(ByteReader reader, int cpu_count, Cpus& cpus) {
  skip_texts(reader);
  skip_texts(reader);
  for (int cpu = 0; cpu < cpu_count; ++cpu) {
    const int core = reader.i32();
    cpus[cpu] = {.socket = reader.i32(), .core = core};
  }
  skip_texts(reader);
  for (int cpu = 0; cpu < cpu_count; ++cpu) cpus[cpu].die = reader.i32();
}

void read_nodes(ByteReader reader, Cpus& cpus) {
  for (std::uint32_t left = reader.u32(); left != 0; --left) {
    const int node = reader.i32();
    reader.words(2);  // Its memory.
    const auto list = reader.counted_text();
    if (list.empty()) continue;
    for (const int cpu : kernel::parse_cpu_list(list)) cpus[cpu].node = node;
  }
}

}  // namespace

Cpus read_topology(const Metadata& metadata) {
  Cpus cpus;
  // Each version of perf added to the end of these, so running out early is no damage.
  const auto as_far_as_it_goes = [&](Feature feature, auto read) {
    try {
      if (const auto reader = metadata.feature(feature)) read(*reader);
    } catch (const std::runtime_error&) {
      return;
    }
  };
  int cpu_count = 0;
  as_far_as_it_goes(Feature::cpu_counts, [&](ByteReader reader) { cpu_count = reader.i32(); });
  as_far_as_it_goes(Feature::cpu_topology,
                    [&](ByteReader reader) { read_places(reader, cpu_count, cpus); });
  as_far_as_it_goes(Feature::numa_topology, [&](ByteReader reader) { read_nodes(reader, cpus); });
  return cpus;
}

MemoryTopology read_memory_topology(ByteReader feature) {
  feature.u64();  // A version.
  MemoryTopology topology{feature.u64()};
  for (std::uint64_t left = feature.u64(); left != 0; --left) {
    auto& blocks = topology.blocks_by_node.emplace_back(feature.u64(), std::vector<int>()).second;
    feature.u64();  // The number of bits again.
    const auto bits = feature.words((feature.u64() + 63) / 64);
    for (std::size_t bit = 0; bit < 64 * bits.size(); ++bit) {
      if ((bits[bit / 64] >> bit % 64 & 1) != 0) blocks.push_back(static_cast<int>(bit));
    }
  }
  return topology;
}

}  // namespace perfhost::perfdata
