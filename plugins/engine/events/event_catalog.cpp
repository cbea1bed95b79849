#include "engine/events/event_catalog.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <perfhost/pmu.h>

#include <algorithm>
#include <cstdlib>

#include "engine/events/syntax.hpp"
#include "engine/events/usual_pmus.hpp"

namespace perfhost::events {

const CpuId& EventCatalog::cpu() {
  if (!cpu_) cpu_ = CpuId::of(machine_);
  return *cpu_;
}

const kernel::Tracefs& EventCatalog::tracefs() {
  if (!tracefs_) tracefs_.emplace(machine_);
  return *tracefs_;
}

const std::vector<kernel::Pmu>& EventCatalog::devices() {
  if (!devices_) devices_ = kernel::list_pmus(machine_);
  return *devices_;
}

const VendorTables& EventCatalog::tables() {
  if (tables_) return *tables_;
  VendorTables tables;
  if (cpu().family() == CpuId::Family::arm && !CpuId::is_simulated() &&
      std::ranges::count(devices(), true, &kernel::Pmu::is_core) > 1) {
    // Big and little ARM cores each have an id, and so a table, of their own.
    for (const auto& device : devices()) {
      if (!device.is_core || device.cpus.empty()) continue;
      tables.load(host_, CpuId(machine_.arm_cpu_id(device.cpus.front())), device.name);
    }
  } else {
    tables.load(host_, cpu());
  }
  return tables_.emplace(std::move(tables));
}

const std::vector<Pmu>& EventCatalog::pmus() {
  if (pmus_) return *pmus_;
  const bool assumes_cores = std::ranges::none_of(devices(), &kernel::Pmu::is_core) ||
                             (CpuId::is_simulated() && std::getenv("SYSFS_PATH") == nullptr);
  std::vector<Pmu> all;
  if (assumes_cores) {
    VendorTables of_cores{.has_uncore = false};
    if (!tables_) of_cores.load(host_, cpu());
    all = usual_core_pmus(cpu(), tables_ ? *tables_ : of_cores);
  }
  for (const auto& device : devices()) {
    if (!assumes_cores || !device.is_core) all.emplace_back(device);
  }
  // As in perf, big cores come first.
  std::ranges::stable_partition(all, [](const Pmu& pmu) { return pmu.name() == "cpu_core"; });
  return pmus_.emplace(std::move(all));
}

std::vector<const Pmu*> EventCatalog::hybrid_cores() {
  if (!CpuId::is_simulated() && std::ranges::count(devices(), true, &kernel::Pmu::is_core) < 2)
    return {};
  auto cores = find_pmus("");
  if (cores.size() < 2) cores.clear();
  return cores;
}

std::vector<const Pmu*> EventCatalog::find_pmus(const std::string& name) {
  const auto those = [&](auto is_meant) {
    std::vector<const Pmu*> found;
    for (const auto& pmu : pmus()) {
      if (is_meant(pmu)) found.push_back(&pmu);
    }
    return found;
  };
  if (name.empty() || name == "cpu")
    return those([](const Pmu& pmu) { return pmu.device().is_core; });
  auto found = those([&](const Pmu& pmu) { return pmu.name() == name; });
  if (found.empty()) found = those([&](const Pmu& pmu) { return pmu.answers_to(name); });
  // With its little cores switched off, a hybrid CPU has one plain core PMU.
  if (found.empty() && name == "cpu_core") {
    found = those([](const Pmu& pmu) { return pmu.name() == "cpu"; });
  }
  return found;
}

void EventCatalog::choose_core_type(const std::string& name) {
  std::vector<std::string> names;
  for (const auto* core : find_pmus("")) {
    const auto& own = names.emplace_back(core->name());
    if (own == name || own.ends_with("_" + name) || (own == "cpu" && name == "core")) {
      core_type_ = own;
      return;
    }
  }
  throw UsageError(fmt::format("this CPU has no cores of the type '{}', but only: {}", name,
                               fmt::join(names, ", ")));
}

bool EventCatalog::is_other_core_type(const std::string& pmu) {
  return !core_type_.empty() && pmu != core_type_ &&
         std::ranges::count(hybrid_cores(), pmu, &Pmu::name) != 0;
}

std::string EventCatalog::where_to_get_more(std::string_view kind) {
  const auto is_folder = [](const perfhost_provider& each) {
    return std::string_view(each.interface_id) == PERFHOST_FOLDER;
  };
  if (std::ranges::any_of(host_.providers(), is_folder)) return {};
  const auto family = cpu().family();
  return fmt::format(
      "\nLinux's tables may have more {} for this CPU. To use them, run 'perfhost --plugin "
      "LINUX/tools/perf/pmu-events/arch/{} COMMAND'{}",
      kind,
      family == CpuId::Family::arm     ? "arm64"
      : family == CpuId::Family::power ? "powerpc"
      : family == CpuId::Family::other ? "ARCH"
                                       : "x86",
      family == CpuId::Family::intel ? ", or give a copy of Intel's perfmon repository" : "");
}

std::optional<kernel::PmuAlias> EventCatalog::find_alias(const Pmu& pmu, std::string_view name) {
  const auto [first, last] = tables().events.equal_range(lower_case(name));
  for (auto entry = first; entry != last; ++entry) {
    const auto& event = entry->second;
    if (std::ranges::count(find_pmus(event.pmu), &pmu) == 0) continue;
    return kernel::PmuAlias{event.name, event.terms, event.unit, event.scale,
                            (event.flags & PERFHOST_EVENT_PER_PACKAGE) != 0};
  }
  return pmu.find_alias(name);
}

}  // namespace perfhost::events
