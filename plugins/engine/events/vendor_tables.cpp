#include "engine/events/vendor_tables.hpp"

#include <fmt/format.h>
#include <perfhost/pmu.h>

#include <algorithm>
#include <utility>

#include "engine/events/syntax.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::events {
namespace {

constexpr auto folder_reader = "folder";
constexpr auto pfm_library = "libpfm4";

std::string text(const char* optional) { return optional != nullptr ? optional : ""; }

std::vector<std::string> split_groups(std::string_view list) {
  std::vector<std::string> groups;
  for (TextScanner items(list); !items.done();) {
    const auto group = TextScanner(items.until(';')).rest();
    if (!group.empty()) groups.emplace_back(group);
  }
  return groups;
}

// All that one provider has for one CPU.
struct Answer {
  const CpuId& cpu;
  bool takes_uncore = true;
  std::vector<TableEvent> events;
  std::vector<TableMetric> metrics;

  void add(const perfhost_pmu_event& event) {
    if (!takes_uncore && (event.flags & PERFHOST_EVENT_PER_PACKAGE) != 0) return;
    events.push_back({text(event.name), text(event.pmu), text(event.terms), text(event.topic),
                      text(event.summary), text(event.description), text(event.unit),
                      event.scale != 0 ? event.scale : 1, event.flags});
  }

  void add(const perfhost_pmu_metric& metric) {
    metrics.push_back({text(metric.name), text(metric.pmu), text(metric.formula),
                       split_groups(text(metric.groups)), text(metric.summary),
                       text(metric.description), text(metric.unit),
                       metric.scale != 0 ? metric.scale : 1, metric.flags});
  }
};

Answer ask(const Host& host, const std::string& provider, const CpuId& cpu, const char* folder,
           bool takes_uncore = true) {
  const auto plugin = host.load<perfhost_pmu>(PERFHOST_PMU_1, provider);
  Answer answer{cpu, takes_uncore};
  auto request = sized<perfhost_pmu_request>();
  request.cpu_id = cpu.text().c_str();
  request.folder = folder;
  request.host = host.get();
  request.self = &answer;
  request.matches = [](void* self, const char* pattern) -> std::int32_t {
    return static_cast<Answer*>(self)->cpu.matches(pattern) ? 1 : 0;
  };
  request.add_event = [](void* self, const perfhost_pmu_event* event) {
    static_cast<Answer*>(self)->add(received(event));
  };
  request.add_metric = [](void* self, const perfhost_pmu_metric* metric) {
    static_cast<Answer*>(self)->add(received(metric));
  };
  plugin.call(&perfhost_pmu::describe, &request);
  return answer;
}

template <typename Entry>
void add_new(std::multimap<std::string, Entry>& known, std::vector<Entry>& entries,
             const std::string& core_pmu) {
  for (auto& entry : entries) {
    if (entry.pmu.empty() || entry.pmu == "cpu") entry.pmu = core_pmu;
    auto key = lower_case(entry.name);
    const auto [first, last] = known.equal_range(key);
    if (std::none_of(first, last, [&](const auto& each) { return each.second.pmu == entry.pmu; })) {
      known.emplace(std::move(key), std::move(entry));
    }
  }
}

}  // namespace

void VendorTables::load(const Host& host, const CpuId& cpu, const std::string& core_pmu) {
  for (const auto& provider : host.providers()) {
    const std::string_view kind = provider.interface_id;
    const bool is_folder = kind == PERFHOST_FOLDER;
    if (!is_folder && (kind != PERFHOST_PMU_1 || provider.problem != nullptr ||
                       *provider.selector == '\0' || !cpu.matches(provider.selector))) {
      continue;
    }
    auto answer = is_folder ? ask(host, folder_reader, cpu, provider.path, has_uncore)
                            : ask(host, provider.name, cpu, nullptr, has_uncore);
    if (answer.events.empty() && answer.metrics.empty()) {
      if (is_folder && has_uncore)
        host.warn(fmt::format("{} has no table for CPU {}", provider.path, cpu.text()));
      continue;
    }
    add_new(events, answer.events, core_pmu);
    add_new(metrics, answer.metrics, core_pmu);
    sources.emplace_back(provider.name);
  }
}

std::vector<TableEvent> list_pfm_events(const Host& host, const CpuId& cpu) {
  const bool is_installed = std::ranges::any_of(host.providers(), [](const auto& provider) {
    return text(provider.interface_id) == PERFHOST_PMU_1 && text(provider.name) == pfm_library &&
           provider.problem == nullptr;
  });
  return is_installed ? ask(host, pfm_library, cpu, nullptr).events : std::vector<TableEvent>();
}

std::vector<EventRequest> parse_pfm_events(const Host& host, const CpuId& cpu,
                                           std::string_view list) {
  const auto library = host.load<perfhost_pmu>(PERFHOST_PMU_1, pfm_library);
  std::vector<EventRequest> events;
  bool in_group = false;
  TextScanner items(list);
  do {
    auto name = TextScanner(items.until(',')).rest();
    EventRequest event{.is_member = in_group};
    if (!in_group && name.starts_with('{')) {
      in_group = true;
      name.remove_prefix(1);
    }
    if (in_group && name.ends_with('}')) {
      in_group = false;
      name.remove_suffix(1);
    }
    event.name = name;
    library.call(&perfhost_pmu::encode, cpu.text().c_str(), event.name.c_str(), &event.attributes);
    event.names_privilege = event.attributes.exclude_user || event.attributes.exclude_kernel;
    events.push_back(std::move(event));
  } while (!items.done());
  if (in_group) throw Error(fmt::format("no '}}' closes the group in '{}'", list));
  return events;
}

}  // namespace perfhost::events
