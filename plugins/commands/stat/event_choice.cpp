#include "event_choice.hpp"

#include <algorithm>
#include <array>

#include "engine/events/event_parser.hpp"
#include "metric_sets.hpp"
#include "support/habits.hpp"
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
  declare_metric_sets(options);
  options.value("cputype", core_type_, "TYPE",
                "Count hardware events on one type of core, such as core or atom");
  declare_habit(options, "metric-no-threshold", "Count no events for the thresholds of metrics");
  options.custom("metric-no-group", PERFHOST_VALUE_NONE, "", "Do not group a metric's events",
                 turns_off(metrics_.groups_events));
  options.custom("metric-no-merge", PERFHOST_VALUE_NONE, "", "Do not share events between metrics",
                 turns_off(metrics_.shares_events));
  options.flag("group,g", as_one_group_, "Make one group of all the events");
  options.flag("null,n", counts_nothing_, "Count nothing, and measure the time alone");
}

void EventChoice::declare_metric_sets(Options& options) {
  options.custom(
      "topdown", PERFHOST_VALUE_NONE, "",
      "Show where the pipeline's slots go, as -M TopdownL1 does", [this](const Options::Use& use) {
        topdown_level_ = use.negated ? std::nullopt : std::optional(topdown_level_.value_or(1));
      });
  options.on_value(
      "td-level", "N", "Show the top-down metrics of this level; 0 is the deepest",
      [this](std::string_view text) { topdown_level_ = parse_number<std::uint8_t>(text); });
  options.flag("transaction,T", counts_transactions_,
               "Show the cycles in hardware transactions, and those aborted");
  options.flag("smi-cost", counts_smis_,
               "Show system management interrupts, and their share of the cycles");
}

events::MetricRequest EventChoice::all_metrics(events::EventCatalog& catalog) const {
  auto request = metrics_;
  if (topdown_level_) request.names.push_back(topdown_group(catalog, *topdown_level_));
  if (counts_transactions_) request.own = transaction_metrics(catalog);
  if (counts_smis_) std::ranges::move(smi_metrics(catalog), std::back_inserter(request.own));
  return request;
}

CountingPlan EventChoice::plan(events::EventCatalog& catalog, bool of_system,
                               bool covers_cores) const {
  CountingPlan plan;
  if (counts_nothing_) return plan;
  if (!core_type_.empty()) catalog.choose_core_type(core_type_);
  plan.events = events_.resolve(catalog);
  const auto add = [&](std::string_view list) {
    std::ranges::move(events::parse_events(catalog, list), std::back_inserter(plan.events));
  };
  if (is_default()) add(default_events(catalog, of_system));
  for (int level = 0; level < std::min<int>(detail_, detailed_events.size()); ++level)
    add(detailed_events.at(static_cast<std::size_t>(level)));
  if (as_one_group_) plan.events = events::make_groups(std::move(plan.events), true);
  auto request = all_metrics(catalog);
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
