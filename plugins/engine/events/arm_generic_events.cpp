#include "engine/events/arm_generic_events.hpp"

#include <array>
#include <perfhost/options.hpp>

namespace perfhost::events {
namespace {

constexpr std::uint64_t cache_event(std::uint64_t cache, bool is_miss, bool is_store = false) {
  return cache | std::uint64_t{is_store} << 8 | std::uint64_t{is_miss} << 16;
}

// The names under which the drivers list them, by their numbers.
constexpr auto hardware_names = std::to_array<std::string_view>(
    {"cpu_cycles,cycles", "inst_retired,instructions", "l1d_cache", "l1d_cache_refill",
     "br_retired,pc_write_retired", "br_mis_pred", "bus_cycles", "stall_frontend",
     "stall_backend"});

constexpr auto cache_names = std::to_array<std::pair<std::uint64_t, std::string_view>>({
    {cache_event(PERF_COUNT_HW_CACHE_L1D, false), "l1d_cache"},
    {cache_event(PERF_COUNT_HW_CACHE_L1D, true), "l1d_cache_refill"},
    {cache_event(PERF_COUNT_HW_CACHE_L1I, false), "l1i_cache"},
    {cache_event(PERF_COUNT_HW_CACHE_L1I, true), "l1i_cache_refill"},
    {cache_event(PERF_COUNT_HW_CACHE_DTLB, false), "l1d_tlb"},
    {cache_event(PERF_COUNT_HW_CACHE_DTLB, true), "l1d_tlb_refill"},
    {cache_event(PERF_COUNT_HW_CACHE_ITLB, false), "l1i_tlb"},
    {cache_event(PERF_COUNT_HW_CACHE_ITLB, true), "l1i_tlb_refill"},
    {cache_event(PERF_COUNT_HW_CACHE_LL, false), "ll_cache_rd"},
    {cache_event(PERF_COUNT_HW_CACHE_LL, true), "ll_cache_miss_rd"},
    {cache_event(PERF_COUNT_HW_CACHE_BPU, false), "br_pred"},
    {cache_event(PERF_COUNT_HW_CACHE_BPU, true), "br_mis_pred"},
});

// For these cores the driver has a second choice, which sysfs does not list.
struct OwnEvent {
  std::string_view cores;
  std::uint64_t config;
  std::string_view terms;
};
constexpr auto own_events = std::to_array<OwnEvent>({
    {"a57,a72,a73", cache_event(PERF_COUNT_HW_CACHE_L1D, false, true), "event=0x41"},
    {"a57,a72", cache_event(PERF_COUNT_HW_CACHE_L1D, true, true), "event=0x43"},
    {"a57,a72", cache_event(PERF_COUNT_HW_CACHE_DTLB, true, true), "event=0x4d"},
});

std::string_view names_of(const perf_event_attr& generic) {
  if (generic.type == PERF_TYPE_HARDWARE)
    return generic.config < hardware_names.size() ? hardware_names.at(generic.config) : "";
  for (const auto& [config, name] : cache_names) {
    if (config == generic.config) return name;
  }
  return {};
}

}  // namespace

std::optional<kernel::PmuAlias> arm_alias_of(const Pmu& core, const perf_event_attr& generic) {
  if (core.name().starts_with("cpu_")) return std::nullopt;
  for (const auto& name : split_list(names_of(generic))) {
    if (auto alias = core.find_alias(name)) return alias;
  }
  for (const auto& [cores, config, terms] : own_events) {
    if (generic.type != PERF_TYPE_HW_CACHE || config != generic.config) continue;
    for (const auto& each : split_list(cores)) {
      if (core.name().ends_with("cortex_" + each))
        return kernel::PmuAlias{.terms = std::string(terms)};
    }
  }
  return std::nullopt;
}

}  // namespace perfhost::events
