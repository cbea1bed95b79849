#include "event_choice.hpp"

#include <algorithm>
#include <array>

#include "engine/events/event_parser.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::counting {
namespace {

constexpr std::array detailed_events = {
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
    "L1-dcache-prefetches,L1-dcache-prefetch-misses"};

std::string default_events(events::EventCatalog& catalog, bool of_system) {
  std::string list = of_system ? "cpu-clock" : "task-clock";
  list += ",context-switches,cpu-migrations,page-faults,cycles,";
  for (const auto& pmu : catalog.devices()) {
    if (pmu.name != "cpu") continue;
    for (const auto& name : pmu.read_alias_names()) {
      if (name == "stalled-cycles-frontend") list.insert(list.find("cycles,") + 7, name + ',');
      if (name == "stalled-cycles-backend") list += name + ',';
    }
  }
  return list + "instructions,branches,branch-misses";
}

}  // namespace

void EventChoice::declare(Options& options) {
  const auto add_to = [](std::vector<std::string>& names) {
    return [&names](std::string_view list) {
      if (list.empty()) throw Error("expected a name");
      // Not split_list: these names may have blanks in them.
      for (TextScanner items(list); !items.done();) {
        names.emplace_back(TextScanner(items.until(',')).rest());
      }
    };
  };
  const auto turns_off = [](bool& setting) {
    return [&setting](const Options::Use& use) { setting = use.negated; };
  };
  events_.declare(options, "What to count");
  events_.declare_cgroups(options);
  options.on_value("for-each-cgroup", "NAME[,...]", "Count every event in each of these cgroups",
                   add_to(each_cgroup_));
  options.custom("detailed,d", PERFHOST_VALUE_NONE, "",
                 "Add cache events; twice or three times for more",
                 [this](const Options::Use& use) { detail_ = use.negated ? 0 : detail_ + 1; });
  options.on_value("metrics,M", "NAME[,...]", "Compute these metrics, or groups of them",
                   add_to(metrics_.names));
  options.custom("topdown", PERFHOST_VALUE_NONE, "", "The same as -M TopdownL1",
                 [this](const Options::Use& use) {
                   std::erase(metrics_.names, "TopdownL1");
                   if (!use.negated) metrics_.names.emplace_back("TopdownL1");
                 });
  options.custom("metric-no-group", PERFHOST_VALUE_NONE, "", "Do not group a metric's events",
                 turns_off(metrics_.groups_events));
  options.custom("metric-no-merge", PERFHOST_VALUE_NONE, "", "Do not share events between metrics",
                 turns_off(metrics_.shares_events));
  options.flag("group,g", as_one_group_, "Make one group of all the events");
  options.flag("null,n", counts_nothing_, "Count nothing, and measure the time alone");
}

CountingPlan EventChoice::plan(events::EventCatalog& catalog, bool of_system,
                               bool covers_cores) const {
  CountingPlan plan;
  if (counts_nothing_) return plan;
  plan.events = events_.resolve(catalog);
  const auto add = [&](std::string_view list) {
    std::ranges::move(events::parse_events(catalog, list), std::back_inserter(plan.events));
  };
  if (is_default()) add(default_events(catalog, of_system));
  for (int level = 0; level < std::min<int>(detail_, detailed_events.size()); ++level)
    add(detailed_events.at(static_cast<std::size_t>(level)));
  if (as_one_group_) plan.events = events::make_groups(std::move(plan.events), true);
  auto request = metrics_;
  request.covers_cores = covers_cores;
  plan.metrics = events::plan_metrics(catalog, request, plan.events);
  events_.apply_to_all(plan.events);
  return each_cgroup_.empty() ? plan : for_each_cgroup(plan);
}

CountingPlan EventChoice::for_each_cgroup(const CountingPlan& plan) const {
  if (events_.names_cgroups()) throw UsageError("-G and --for-each-cgroup cannot be combined");
  CountingPlan copies;
  for (const auto& cgroup : each_cgroup_) {
    const std::size_t offset = copies.events.size();
    for (const auto& event : plan.events) copies.events.emplace_back(event).cgroup = cgroup;
    for (const auto& original : plan.metrics) {
      auto& metric = copies.metrics.emplace_back(original);
      metric.anchor += offset;
      for (auto& [name, events] : metric.operands) {
        for (auto& event : events) event += offset;
      }
    }
  }
  return copies;
}

}  // namespace perfhost::counting
