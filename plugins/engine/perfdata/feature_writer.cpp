#include "engine/perfdata/feature_writer.hpp"

#include <algorithm>

#include "engine/perfdata/encoder.hpp"
#include "support/text_scanner.hpp"
#include "system/pmu.hpp"
#include "system/sysfs.hpp"

namespace perfhost::perfdata {
namespace {

using kernel::ByteWriter;

std::string encode_topology(const kernel::Machine& machine, int cpu_count) {
  std::vector<std::string> sockets;
  std::vector<std::string> dies;
  std::vector<std::string> cores;
  const auto add_once = [](std::vector<std::string>& groups, std::string group) {
    if (group.empty()) return;
    // perf assumes that each list fills a multiple of 64 bytes, and else misses the ids after them.
    group.resize(group.size() / 64 * 64 + 63);
    if (std::ranges::count(groups, group) == 0) groups.push_back(std::move(group));
  };
  ByteWriter places;
  ByteWriter die_ids;
  for (int cpu = 0; cpu < cpu_count; ++cpu) {
    const auto place = machine.cpu_place(cpu);
    add_once(sockets, place.socket_siblings);
    add_once(dies, place.die_siblings);
    add_once(cores, place.thread_siblings);
    places.i32(place.core).i32(place.socket);
    die_ids.i32(place.die);
  }
  return encode_text_list(sockets) + encode_text_list(cores) + places.bytes() +
         encode_text_list(dies) + die_ids.bytes();
}

std::string encode_nodes(const std::vector<kernel::Node>& nodes) {
  ByteWriter content;
  content.u32(nodes.size());
  for (const auto& node : nodes) {
    content.i32(node.number)
        .u64(node.total_kilobytes)
        .u64(node.free_kilobytes)
        .counted_text(node.cpus);
  }
  return content.bytes();
}

std::string encode_pmus(const std::vector<kernel::Pmu>& pmus) {
  ByteWriter content;
  content.u32(pmus.size());
  for (const auto& pmu : pmus) content.u32(pmu.type).counted_text(pmu.name);
  return content.bytes();
}

// Empty unless there are several.
std::string encode_kinds_of_core(std::vector<kernel::Pmu> pmus) {
  std::erase_if(pmus, [](const kernel::Pmu& pmu) { return !pmu.is_core || pmu.cpus.empty(); });
  ByteWriter content;
  content.u32(pmus.size());
  for (const auto& pmu : pmus)
    content.counted_text(pmu.name).counted_text(kernel::first_line_of(pmu.folder + "/cpus"));
  return pmus.size() > 1 ? content.bytes() : "";
}

}  // namespace

Features describe_machine(const kernel::Machine& machine) {
  const int cpu_count = machine.cpu_count();
  const auto pmus = kernel::list_pmus(machine);
  Features features = {
      {Feature::host_name, encode_text(machine.host_name())},
      {Feature::os_release, encode_text(machine.release())},
      {Feature::architecture, encode_text(kernel::Machine::architecture())},
      {Feature::cpu_counts, ByteWriter().i32(cpu_count).u32(machine.online_cpus().size()).bytes()},
      {Feature::cpu_description, encode_text(machine.cpu_description())},
      {Feature::total_memory, ByteWriter().u64(machine.memory_kilobytes()).bytes()},
      {Feature::cpu_topology, encode_topology(machine, cpu_count)},
      {Feature::numa_topology, encode_nodes(machine.nodes())},
      {Feature::pmu_mappings, encode_pmus(pmus)}};
  if (auto kinds = encode_kinds_of_core(pmus); !kinds.empty())
    features[Feature::hybrid_topology] = std::move(kinds);
  if (const auto id = machine.cpu_id(); !id.empty()) features[Feature::cpu_id] = encode_text(id);
  return features;
}

std::string encode_memory_topology(const kernel::Machine& machine) {
  const auto system = machine.sys_root + "/devices/system/";
  const auto size_text = kernel::first_line_of(system + "memory/block_size_bytes");
  const std::uint64_t block_size = TextScanner(size_text).number(16);
  const auto nodes = machine.nodes();
  if (block_size == 0 || nodes.empty()) return {};
  constexpr std::uint64_t version = 1;
  ByteWriter content;
  content.u64(version).u64(block_size).u64(nodes.size());
  for (const auto& node : nodes) {
    std::vector<std::uint64_t> bits;
    for (const auto& name : kernel::names_in(system + "node/node" + std::to_string(node.number))) {
      if (!kernel::matches_glob("memory[0-9]*", name)) continue;
      const std::uint64_t block = TextScanner(std::string_view(name).substr(6)).number(10);
      bits.resize(std::max<std::size_t>(bits.size(), block / 64 + 1));
      bits[block / 64] |= std::uint64_t{1} << block % 64;
    }
    content.u64(static_cast<std::uint64_t>(node.number));
    content.u64(64 * bits.size()).u64(64 * bits.size());
    for (const std::uint64_t word : bits) content.u64(word);
  }
  return content.bytes();
}

std::string encode_text(std::string_view text) { return ByteWriter().counted_text(text).bytes(); }

std::string encode_text_list(std::span<const std::string> texts) {
  ByteWriter content;
  content.u32(texts.size());
  for (const auto& text : texts) content.counted_text(text);
  return content.bytes();
}

std::string encode_event_descriptions(std::span<const Event> events, kernel::ByteOrder order) {
  Encoder content(order);
  content.u32(events.size()).u32(Encoder::attributes_size);
  for (const auto& event : events) {
    content.attributes(event.attributes).u32(event.ids.size()).counted_text(event.name);
    for (const std::uint64_t id : event.ids) content.u64(id);
  }
  return content.bytes();
}

std::string encode_build_id(const BuildId& build_id, kernel::ByteOrder order) {
  constexpr std::int32_t host = -1;
  auto field = build_id.bytes.substr(0, 20);
  const auto length = static_cast<char>(field.size());
  field.resize(24);
  field[20] = length;
  const int mode = build_id.in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  Encoder body(order);
  body.i32(host).append(field).text(build_id.path);
  return body.record(build_id_record, static_cast<std::uint16_t>(mode | build_id_has_size));
}

}  // namespace perfhost::perfdata
