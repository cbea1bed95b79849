#include "engine/dump/topology_text.hpp"

#include <fmt/format.h>

#include "engine/dump/value_text.hpp"
#include "engine/perfdata/topology.hpp"

namespace perfhost::dump {

using namespace perfdata;

namespace {

using kernel::ByteReader;

// A count, and then that many items.
std::string each_item(ByteReader& reader, auto describe) {
  std::string text;
  for (std::uint32_t left = reader.u32(); left != 0; --left) text += describe();
  return text;
}

std::string describe_cpus(ByteReader reader, const Metadata& metadata) {
  const auto siblings = [&](std::string_view kind) {
    return each_item(
        reader, [&] { return fmt::format("sibling {:7} : {}\n", kind, reader.counted_text()); });
  };
  const auto sockets = siblings("sockets");
  const auto threads = siblings("threads");
  // Each version of perf added to the end.
  auto counts = metadata.feature(Feature::cpu_counts);
  if (!counts || reader.rest().size() < 8) return sockets + threads;
  reader.words(counts->u32());
  const auto dies = reader.rest().size() < 8 ? "" : siblings("dies");
  auto text = sockets + dies + threads;
  for (const auto& [cpu, place] : read_topology(metadata)) {
    text += fmt::format("CPU {}: Core ID {}, {}Socket ID {}\n", cpu, place.core,
                        dies.empty() ? "" : fmt::format("Die ID {}, ", place.die), place.socket);
  }
  return text;
}

std::string describe_node(ByteReader& reader) {
  const std::uint32_t node = reader.u32();
  const auto memory = reader.words(2);
  return fmt::format("node{0} meminfo  : total = {1} kB, free = {2} kB\nnode{0} cpu list : {3}\n",
                     node, memory[0], memory[1], reader.counted_text());
}

std::string describe_cache(ByteReader& reader) {
  const std::uint32_t level = reader.u32();
  reader.bytes(12);  // The size of a line, and the numbers of sets and ways.
  const auto kind = reader.counted_text();
  const auto size = reader.counted_text();
  return fmt::format(" L{} {:15} {:>8} [{}]\n", level, kind, size, reader.counted_text());
}

std::string describe_memory(ByteReader reader) {
  const auto [block_size, nodes] = read_memory_topology(reader);
  auto text = fmt::format("memory nodes (nr {}, block size {:#x}):\n", nodes.size(), block_size);
  for (const auto& [node, blocks] : nodes) {
    text += fmt::format(" {:3} [{}]: {}\n", node, size_text(blocks.size() * block_size),
                        ranges_text(blocks));
  }
  return text;
}

}  // namespace

std::string describe_topology(Feature feature, const Metadata& metadata) {
  auto found = metadata.feature(feature);
  if (!found) return {};
  auto& reader = *found;
  switch (feature) {
    case Feature::cpu_topology:
      return describe_cpus(reader, metadata);
    case Feature::numa_topology:
      return each_item(reader, [&] { return describe_node(reader); });
    case Feature::caches:
      reader.u32();  // A version.
      return "CPU cache info:\n" + each_item(reader, [&] { return describe_cache(reader); });
    case Feature::memory_topology:
      return describe_memory(reader);
    case Feature::hybrid_topology:
      return "hybrid cpu system:\n" + each_item(reader, [&] {
               const auto kind = reader.counted_text();
               return fmt::format("{} cpu list : {}\n", kind, reader.counted_text());
             });
    default:
      return {};
  }
}

}  // namespace perfhost::dump
