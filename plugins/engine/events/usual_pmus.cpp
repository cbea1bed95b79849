#include "engine/events/usual_pmus.hpp"

#include <algorithm>

namespace perfhost::events {
namespace {

using Entries = std::map<std::string, std::string>;

// The kernel numbers these as it finds them. They often come out so.
constexpr std::uint32_t usual_atom_type = 10;
constexpr std::uint32_t usual_arm_type = 8;

Pmu core_pmu(std::string name, std::uint32_t type, Entries formats, const Entries& aliases = {}) {
  return {{.name = std::move(name), .type = type, .is_core = true}, std::move(formats), aliases};
}

Entries intel_formats() {
  return {{"event", "config:0-7"},
          {"umask", "config:8-15,40-47"},
          {"edge", "config:18"},
          {"pc", "config:19"},
          {"any", "config:21"},
          {"inv", "config:23"},
          {"cmask", "config:24-31"},
          {"in_tx", "config:32"},
          {"in_tx_cp", "config:33"},
          {"eq", "config:36"},
          {"offcore_rsp", "config1:0-63"},
          {"snoop_rsp", "config1:0-63"},
          {"ldlat", "config1:0-15"},
          {"frontend", "config1:0-23"}};
}

Entries intel_aliases(const VendorTables& tables, bool is_big_core) {
  Entries aliases = {{"cpu-cycles", "event=0x3c"},
                     {"instructions", "event=0xc0"},
                     {"cache-references", "event=0x2e,umask=0x4f"},
                     {"cache-misses", "event=0x2e,umask=0x41"},
                     {"branch-instructions", "event=0xc4"},
                     {"branch-misses", "event=0xc5"},
                     {"bus-cycles", "event=0x3c,umask=0x01"},
                     {"ref-cycles", "event=0x00,umask=0x03"}};
  if (is_big_core && tables.events.contains("topdown.slots")) {
    aliases["slots"] = "event=0x00,umask=0x4";
    int mask = 0x80;
    for (const std::string name : {"retiring", "bad-spec", "fe-bound", "be-bound", "heavy-ops",
                                   "br-mispredict", "fetch-lat", "mem-bound"}) {
      aliases["topdown-" + name] = "event=0x00,umask=" + std::to_string(mask++);
    }
  }
  if (is_big_core && tables.events.contains("rtm_retired.start")) {
    aliases.insert({{"cycles-t", "event=0x3c,in_tx=1"},
                    {"cycles-ct", "event=0x3c,in_tx=1,in_tx_cp=1"},
                    {"tx-start", "event=0xc9,umask=0x1"},
                    {"el-start", "event=0xc8,umask=0x1"}});
  }
  return aliases;
}

}  // namespace

std::vector<Pmu> usual_core_pmus(const CpuId& cpu, const VendorTables& tables) {
  switch (cpu.family()) {
    case CpuId::Family::amd:
      return {core_pmu("cpu", PERF_TYPE_RAW,
                       {{"event", "config:0-7,32-35"},
                        {"umask", "config:8-15"},
                        {"edge", "config:18"},
                        {"inv", "config:23"},
                        {"cmask", "config:24-31"}},
                       {{"cpu-cycles", "event=0x76"},
                        {"instructions", "event=0xc0"},
                        {"branch-instructions", "event=0xc2"},
                        {"branch-misses", "event=0xc3"}})};
    case CpuId::Family::power:
      return {core_pmu("cpu", PERF_TYPE_RAW, {{"event", "config:0-59"}})};
    case CpuId::Family::arm:
      return {core_pmu("armv8_pmuv3_0", usual_arm_type,
                       {{"event", "config:0-15"}, {"long", "config1:0"}, {"rdpmc", "config1:1"}})};
    default:  // The fields of pmu-events JSON are Intel's, so they serve an unknown CPU too.
      break;
  }
  const bool is_hybrid = std::ranges::any_of(
      tables.events, [](const auto& entry) { return entry.second.pmu == "cpu_atom"; });
  if (!is_hybrid)
    return {core_pmu("cpu", PERF_TYPE_RAW, intel_formats(), intel_aliases(tables, true))};
  return {core_pmu("cpu_core", PERF_TYPE_RAW, intel_formats(), intel_aliases(tables, true)),
          core_pmu("cpu_atom", usual_atom_type, intel_formats(), intel_aliases(tables, false))};
}

}  // namespace perfhost::events
