#include "declared_events.hpp"

#include <algorithm>

namespace perfhost::mem {
namespace {

constexpr std::uint32_t access_flags = PERFHOST_EVENT_SAMPLES_LOADS | PERFHOST_EVENT_SAMPLES_STORES;

std::vector<MemoryEvent> from_tables(const events::VendorTables& tables) {
  std::vector<MemoryEvent> found;
  for (const auto& [name, event] : tables.events) {
    const std::uint32_t flags = event.flags & access_flags;
    const auto typed = name + ((event.flags & PERFHOST_EVENT_PRECISE) != 0 ? ":P" : "");
    // One name stands for the copies of all types of core.
    if (flags != 0 && std::ranges::count(found, typed, &MemoryEvent::event) == 0)
      found.push_back({flags, usual_name(flags), typed});
  }
  return found;
}

// A plugin for some CPUs knows them better than one for all.
std::vector<Loaded<perfhost_pmu>> plugins_for(const Host& host, const events::CpuId& cpu) {
  auto providers = host.providers();
  std::erase_if(providers, [&](const perfhost_provider& each) {
    return each.interface_id != std::string_view(PERFHOST_PMU_1) || each.problem != nullptr ||
           *each.selector == '\0' || !cpu.matches(each.selector);
  });
  std::ranges::stable_partition(
      providers, [](const auto& each) { return each.selector != std::string_view(".*"); });
  std::vector<Loaded<perfhost_pmu>> plugins;
  for (const auto& provider : providers) {
    auto plugin = host.load<perfhost_pmu>(PERFHOST_PMU_1, provider.name);
    if (plugin.table.describe_memory != nullptr) plugins.push_back(std::move(plugin));
  }
  return plugins;
}

struct Answer {
  const kernel::Pmu& pmu;
  std::vector<MemoryEvent> events;
};

std::vector<MemoryEvent> ask(const Loaded<perfhost_pmu>& plugin, const kernel::Pmu& pmu,
                             const events::CpuId& cpu, LeastLatency least_latency) {
  Answer answer{pmu};
  auto request = sized<perfhost_memory_request>();
  request.is_core = pmu.is_core ? 1 : 0;
  request.pmu = pmu.name.c_str();
  request.cpu_id = cpu.text().c_str();
  request.has_least_latency = least_latency ? 1 : 0;
  request.least_latency = least_latency.value_or(0);
  request.self = &answer;
  request.has_event = [](void* self, const char* name) -> std::int32_t {
    return std::ranges::count(static_cast<Answer*>(self)->pmu.read_alias_names(), name) != 0;
  };
  request.has_term = [](void* self, const char* name) -> std::int32_t {
    return static_cast<Answer*>(self)->pmu.read_formats().contains(name);
  };
  request.add = [](void* self, const perfhost_memory_event* foreign) {
    const auto event = received(foreign);
    static_cast<Answer*>(self)->events.push_back(
        {event.flags & access_flags, event.name != nullptr ? event.name : "",
         event.event != nullptr ? event.event : "", event.has_threshold != 0});
  };
  plugin.call(&perfhost_pmu::describe_memory, &request);
  for (const auto& event : answer.events) {
    if (event.flags == 0 || event.name.empty() || event.event.empty())
      plugin.fail("a memory event lacks its name, its event or its kind of access");
  }
  return answer.events;
}

}  // namespace

const char* usual_name(std::uint32_t flags) {
  return flags == PERFHOST_EVENT_SAMPLES_LOADS    ? "ldlat-loads"
         : flags == PERFHOST_EVENT_SAMPLES_STORES ? "ldlat-stores"
                                                  : "mem-ldst";
}

std::vector<MemoryEvent> declared_events(events::EventCatalog& catalog,
                                         LeastLatency least_latency) {
  auto all = from_tables(catalog.tables());
  if (!all.empty()) return all;
  const auto plugins = plugins_for(catalog.host(), catalog.cpu());
  for (const auto& pmu : catalog.devices()) {
    for (const auto& plugin : plugins) {
      const auto events = ask(plugin, pmu, catalog.cpu(), least_latency);
      all.insert(all.end(), events.begin(), events.end());
      if (!events.empty()) break;
    }
  }
  return all;
}

}  // namespace perfhost::mem
