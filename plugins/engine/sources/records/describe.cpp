#include "engine/sources/records/describe.hpp"

#include <utility>

#include "engine/perfdata/topology.hpp"
#include "engine/symbols/kernel/kernel_copy.hpp"
#include "system/machine.hpp"

namespace perfhost::sources {

namespace {

using kernel::ByteReader;
using perfdata::Feature;

// For a feature that is a count and then that many entries.
template <typename List>
List read_list(const perfdata::Metadata& metadata, Feature feature,
               void (*read_entry)(ByteReader&, List&)) try {
  List list;
  auto reader = metadata.feature(feature);
  for (std::uint32_t left = reader ? reader->u32() : 0; reader && left != 0; --left)
    read_entry(*reader, list);
  return list;
} catch (const std::runtime_error&) {
  return {};
}

void read_word(ByteReader& reader, std::vector<std::string>& words) {
  words.emplace_back(reader.counted_text());
}

void read_group(ByteReader& reader,
                std::map<std::uint32_t, model::Description::EventGroup>& groups) {
  const std::string name(reader.counted_text());
  const std::uint32_t leader = reader.u32();
  groups[leader] = {name, reader.u32()};
}

void read_core_type(ByteReader& reader, std::vector<model::Description::CoreType>& types) {
  constexpr std::size_t most_types = 64;
  const std::string pmu(reader.counted_text());
  const auto cpus = reader.counted_text();
  if (types.size() < most_types)
    types.push_back({pmu, cpus.empty() ? std::vector<int>() : kernel::parse_cpu_list(cpus)});
}

void read_pmu(ByteReader& reader, std::map<std::uint32_t, std::string>& names) {
  const std::uint32_t type = reader.u32();
  names[type] = reader.counted_text();
}

std::map<int, std::vector<Range>> memory_nodes_of(const perfdata::Metadata& metadata) try {
  const auto feature = metadata.feature(Feature::memory_topology);
  if (!feature) return {};
  const auto [block_size, blocks_by_node] = perfdata::read_memory_topology(*feature);
  std::map<int, std::vector<Range>> nodes;
  for (const auto& [node, blocks] : blocks_by_node) {
    for (const int block : blocks) {
      auto& ranges = nodes[static_cast<int>(node)];
      const std::uint64_t start = static_cast<std::uint64_t>(block) * block_size;
      if (block_size == 0 || start / block_size != static_cast<std::uint64_t>(block) ||
          start + block_size <= start)
        return {};
      if (ranges.empty() || ranges.back().last + 1 != start) ranges.push_back({start});
      ranges.back().last = start + block_size - 1;
    }
  }
  return nodes;
} catch (const std::runtime_error&) {
  return {};
}

}  // namespace

model::Description description_of(const perfdata::Metadata& metadata, std::string name) {
  model::Description description{
      .name = std::move(name),
      .has_counts = metadata.features.contains(Feature::stat),
      .host = metadata.feature_text(Feature::host_name),
      .release = metadata.feature_text(Feature::os_release),
      .architecture = metadata.feature_text(Feature::architecture),
      .cpu = metadata.feature_text(Feature::cpu_description),
      .command = read_list(metadata, Feature::command_line, read_word),
      .groups = read_list(metadata, Feature::groups, read_group),
      .core_types = read_list(metadata, Feature::hybrid_topology, read_core_type),
      .pmu_names = read_list(metadata, Feature::pmu_mappings, read_pmu)};
  if (auto times = metadata.feature(Feature::sample_times); times && times->rest().size() >= 16) {
    const Range range{times->u64(), times->u64()};
    if (range.last != 0 && range.first <= range.last) description.sample_times = range;
  }
  for (const auto& [number, cpu] : perfdata::read_topology(metadata))
    description.cpus[number] = {sizeof(perfhost_cpu), cpu.socket, cpu.core, cpu.node};
  description.memory_nodes = memory_nodes_of(metadata);
  return description;
}

symbols::Origin origin_of(const perfdata::Reader& reader, symbols::SearchPaths paths) {
  const auto& metadata = reader.metadata();
  return {metadata.feature_text(Feature::host_name),
          metadata.feature_text(Feature::os_release),
          metadata.feature_text(Feature::architecture),
          std::string(metadata.build_id_of(kernel::kernel_name)),
          reader.input().modified,
          kernel::Machine::from_environment(),
          symbols::with_kernel_copy(std::move(paths), reader.input().folder)};
}

}  // namespace perfhost::sources
