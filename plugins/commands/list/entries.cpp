#include "entries.hpp"

#include <fmt/format.h>
#include <perfhost/pmu.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <system_error>

#include "engine/events/cache_events.hpp"
#include "engine/events/generic_events.hpp"
#include "perf/counter.hpp"
#include "pfm_summaries.hpp"

namespace perfhost::listing {
namespace {

using events::EventCatalog;
using Entries = std::vector<Entry>;

std::string scale_and_unit(double scale, const std::string& unit) {
  return scale == 1 && unit.empty() ? "" : fmt::format("{}{}", scale, unit);
}

// Only the kernel knows which generic events its PMU has. It cannot be asked of a simulated one.
bool is_available(EventCatalog& catalog, std::uint32_t type, std::uint64_t config) {
  if (type == PERF_TYPE_SOFTWARE || events::CpuId::is_simulated()) return true;
  if (std::getenv("SYSFS_PATH") != nullptr)
    return std::ranges::any_of(catalog.devices(), &kernel::Pmu::is_core);
  auto attributes = events::numbered_event(type, config).attributes;
  attributes.disabled = attributes.exclude_kernel = attributes.exclude_hv = 1;
  try {
    const kernel::Counter counter(attributes, {.tid = 0});
    return true;
  } catch (const std::system_error& error) {
    const int number = error.code().value();
    return (number == EACCES || number == EPERM) &&
           std::ranges::any_of(catalog.devices(), &kernel::Pmu::is_core);
  }
}

Entries generic_entries(EventCatalog& catalog, Kind kind) {
  Entries entries;
  for (const auto& event : events::generic_events()) {
    const Kind own = event.tool != events::Tool::none   ? Kind::tool
                     : event.type == PERF_TYPE_SOFTWARE ? Kind::software
                                                        : Kind::hardware;
    if (own != kind || !is_available(catalog, event.type, event.config)) continue;
    entries.push_back(
        {.kind = kind,
         .name = std::string(event.name),
         .alias = std::string(event.alias),
         .description = std::string(event.summary),
         .encoding = kind == Kind::tool ? "" : fmt::format("{}:{:#x}", event.type, event.config)});
  }
  return entries;
}

Entries cache_entries(EventCatalog& catalog) {
  Entries entries;
  for (const std::uint64_t config : events::cache_event_configs()) {
    if (!is_available(catalog, PERF_TYPE_HW_CACHE, config)) continue;
    entries.push_back({.kind = Kind::cache,
                       .name = events::cache_event_name(config),
                       .encoding = fmt::format("{}:{:#x}", int{PERF_TYPE_HW_CACHE}, config)});
  }
  return entries;
}

Entries driver_entries(EventCatalog& catalog) {
  Entries entries;
  for (const auto& pmu : catalog.pmus()) {
    if (pmu.is_assumed() && !events::CpuId::is_simulated()) continue;
    for (const auto& name : pmu.alias_names()) {
      const auto spelled_out = fmt::format("{}/{}/", pmu.name(), name);
      const bool is_core = pmu.device().is_core;
      const auto alias = pmu.find_alias(name).value_or(kernel::PmuAlias{});
      entries.push_back({.kind = Kind::driver,
                         .name = is_core ? name : spelled_out,
                         .alias = is_core ? spelled_out : "",
                         .pmu = pmu.name(),
                         .encoding = fmt::format("{}/{}/", pmu.name(), alias.terms),
                         .scale_and_unit = scale_and_unit(alias.scale, alias.unit)});
    }
  }
  return entries;
}

Entries table_entries(EventCatalog& catalog) {
  Entries entries;
  for (const auto& [name, event] : catalog.tables().events) {
    // It could not be counted. Another machine's are listed to be looked up.
    if (!events::CpuId::is_simulated() && catalog.find_pmus(event.pmu).empty()) continue;
    const auto pmu = event.pmu.empty() ? catalog.find_pmus("").front()->name() : event.pmu;
    entries.push_back({Kind::table,
                       name,
                       "",
                       event.summary,
                       event.description,
                       pmu,
                       fmt::format("{}/{}/", pmu, event.terms),
                       {event.topic.empty() ? "other" : event.topic},
                       (event.flags & PERFHOST_EVENT_DEPRECATED) != 0,
                       scale_and_unit(event.scale, event.unit)});
  }
  if (std::ranges::count(entries, "", &Entry::summary) == 0) return entries;
  const PfmSummaries summaries(catalog);
  for (auto& entry : entries) {
    if (entry.summary.empty()) entry.summary = summaries.of(entry.name);
  }
  return entries;
}

Entries syntax_entries() {
  return {{.kind = Kind::syntax,
           .name = "rNNN",
           .description = "A core event by its number, in hexadecimal"},
          {.kind = Kind::syntax,
           .name = "pmu/term=value[,...]/modifiers",
           .description = "An event by the fields of its PMU"},
          {.kind = Kind::syntax,
           .name = "mem:<addr>[/len][:access]",
           .description = "Accesses to an address"}};
}

}  // namespace

Entries list_entries(EventCatalog& catalog, Kind kind) {
  Entries entries;
  if (kind <= Kind::tool) entries = generic_entries(catalog, kind);
  if (kind == Kind::cache) entries = cache_entries(catalog);
  if (kind == Kind::driver) entries = driver_entries(catalog);
  if (kind == Kind::table) entries = table_entries(catalog);
  if (kind == Kind::syntax) return syntax_entries();
  if (kind == Kind::tracepoint) {
    for (const auto& [system, name] : catalog.tracefs().find("*", "*"))
      entries.push_back({kind, fmt::format("{}:{}", system, name)});
  } else if (kind == Kind::pfm) {
    for (const auto& event : events::list_pfm_events(catalog.host(), catalog.cpu()))
      entries.push_back({kind, event.name, "", event.summary});
  } else if (kind == Kind::metric) {
    for (const auto& [key, metric] : catalog.tables().metrics) {
      entries.push_back({kind, metric.name, "", metric.summary, metric.description, metric.pmu,
                         metric.formula, metric.groups, false,
                         scale_and_unit(metric.scale, metric.unit)});
    }
    return entries;
  }
  std::ranges::stable_sort(entries, {},
                           [](const Entry& entry) { return std::tie(entry.topics, entry.name); });
  return entries;
}

std::string_view label_of(const Entry& entry) {
  constexpr std::array labels = {"Hardware event",
                                 "Software event",
                                 "Tool event",
                                 "Hardware cache event",
                                 "Kernel PMU event",
                                 "Vendor event",
                                 "Raw hardware event descriptor",
                                 "Tracepoint event",
                                 "libpfm4 event",
                                 "Metric"};
  if (entry.kind == Kind::syntax && entry.name.starts_with("mem:")) return "Hardware breakpoint";
  return labels.at(static_cast<std::size_t>(entry.kind));
}

}  // namespace perfhost::listing
