#include "engine/events/metrics.hpp"

#include <fmt/format.h>

#include <perfhost/suggest.hpp>
#include <set>

#include "engine/events/event_parser.hpp"
#include "engine/events/generic_events.hpp"
#include "engine/events/machine_constants.hpp"
#include "engine/events/metric_binder.hpp"
#include "engine/events/syntax.hpp"

namespace perfhost::events {
namespace {

using Events = std::vector<EventRequest>;

std::vector<const TableMetric*> find_metrics(EventCatalog& catalog,
                                             const std::vector<std::string>& names) {
  std::vector<const TableMetric*> found;
  for (const auto& name : names) {
    const auto wanted = lower_case(name);
    std::set<std::string> known;
    bool exists = false;
    for (const auto& [key, metric] : catalog.tables().metrics) {
      known.insert(metric.name);
      known.insert(metric.groups.begin(), metric.groups.end());
      if (key != wanted && std::ranges::count(metric.groups, wanted, lower_case) == 0) continue;
      // A hybrid CPU's little cores may be switched off.
      if (metric.pmu.starts_with("cpu_") && catalog.find_pmus(metric.pmu).empty()) continue;
      if (catalog.is_other_core_type(metric.pmu)) continue;
      exists = true;
      if (std::ranges::count(found, &metric) == 0) found.push_back(&metric);
    }
    if (exists) continue;
    throw UsageError((known.empty() ? "no plugin has metrics for CPU " + catalog.cpu().text()
                                    : unknown_name_message("metric or group", name,
                                                           {known.begin(), known.end()})) +
                     catalog.where_to_get_more("metrics"));
  }
  return found;
}

bool count_alike(const EventRequest& one, const EventRequest& other) {
  const auto key = [](const EventRequest& event) {
    const auto& each = event.attributes;
    return std::array<std::uint64_t, 10>{each.type,         each.config,
                                         each.config1,      each.config2,
                                         each.exclude_user, each.exclude_kernel,
                                         each.exclude_hv,   each.exclude_idle,
                                         each.exclude_host, static_cast<std::uint64_t>(event.tool)};
  };
  if (one.is_absent || other.is_absent) return one.name == other.name;
  return one.pmu == other.pmu && one.config3 == other.config3 && key(one) == key(other);
}

std::optional<std::size_t> position_in(std::span<const EventRequest> group,
                                       const EventRequest& event) {
  const auto found =
      std::ranges::find_if(group, [&](const auto& each) { return count_alike(each, event); });
  if (found == group.end()) return std::nullopt;
  return static_cast<std::size_t>(found - group.begin());
}

class Planner {
 public:
  Planner(EventCatalog& catalog, const MetricRequest& request, Events& events)
      : catalog_(catalog), request_(request), events_(events), first_(events.size()) {}

  Metric add(const TableMetric& definition, BoundMetric bound) {
    if (bound.operands.empty())
      bound.operands.emplace_back("", parse_events(catalog_, "duration_time"));
    std::vector<std::size_t> counted;
    for (auto& group : groups_for(bound)) {
      const auto [start, end] = place(std::move(group));
      for (std::size_t index = start; index < end; ++index) counted.push_back(index);
    }
    Metric metric{definition.name, definition.unit, definition.scale, std::move(bound.formula)};
    for (const auto& [name, events] : bound.operands) {
      for (const auto& event : events) {
        metric.operands[name].push_back(*std::ranges::find_if(
            counted, [&](std::size_t index) { return count_alike(events_[index], event); }));
      }
    }
    // The tools have no value for each CPU, so any other event is a better place.
    auto anchor = std::ranges::find_if(bound.operands, [](const auto& operand) {
      return operand.second.front().tool == Tool::none;
    });
    if (anchor == bound.operands.end()) anchor = bound.operands.begin();
    metric.anchor = metric.operands.at(anchor->first).front();
    return metric;
  }

 private:
  std::vector<Events> groups_for(const BoundMetric& bound) const {
    Events distinct;
    const auto add_once = [&](const EventRequest& event) {
      if (!position_in(distinct, event)) distinct.push_back(event);
    };
    std::set<std::string> led_by_slots;
    for (const auto& [name, events] : bound.operands) {
      for (const auto& event : events) {
        if (!event.needs_leader || !led_by_slots.insert(event.pmu).second) continue;
        distinct.push_back(parse_events(catalog_, event.pmu + "/slots/").front());
        distinct.back().needs_leader = true;
      }
    }
    for (const auto& [name, events] : bound.operands) std::ranges::for_each(events, add_once);
    // When a group is broken up, only those next to the leader can stay with it.
    std::ranges::stable_partition(distinct, &EventRequest::needs_leader);

    const bool may_group = request_.groups_events && bound.may_be_grouped;
    std::vector<Events> groups;
    std::map<std::string, std::size_t> group_by_pmu;
    for (auto& event : distinct) {
      const auto pmu = pmu_of(event);
      const std::size_t group = pmu && (may_group || event.needs_leader)
                                    ? group_by_pmu.try_emplace(*pmu, groups.size()).first->second
                                    : groups.size();
      if (group == groups.size()) groups.emplace_back();
      event.weak_group = true;
      groups[group].push_back(std::move(event));
    }
    return groups;
  }

  // Nothing for an event that never waits for a counter.
  std::optional<std::string> pmu_of(const EventRequest& event) const {
    if (event.is_absent) return std::nullopt;
    if (!event.pmu.empty()) return event.pmu;
    if (!is_generic_hardware(event.attributes) && event.attributes.type != PERF_TYPE_RAW) return {};
    return catalog_.find_pmus("").front()->name();
  }

  // Where the group is among the events: a new place, or an earlier group that has all of it.
  std::pair<std::size_t, std::size_t> place(Events group) {
    for (std::size_t start = first_; request_.shares_events && start < events_.size();) {
      const std::size_t end = end_of_group(events_, start);
      const auto earlier = std::span(events_).subspan(start, end - start);
      if (std::ranges::all_of(
              group, [&](const auto& event) { return position_in(earlier, event).has_value(); })) {
        return {start, end};
      }
      start = end;
    }
    const std::size_t start = events_.size();
    std::ranges::move(make_groups(std::move(group), false), std::back_inserter(events_));
    return {start, events_.size()};
  }

  EventCatalog& catalog_;
  const MetricRequest& request_;
  Events& events_;
  std::size_t first_;
};

}  // namespace

std::vector<Metric> plan_metrics(EventCatalog& catalog, const MetricRequest& request,
                                 Events& events) {
  if (request.names.empty() && request.own.empty()) return {};
  const auto constants = machine_constants(catalog, request.covers_cores);
  struct Wanted {
    const TableMetric* definition;
    std::string suffix;
    BoundMetric bound;
  };
  std::vector<Wanted> wanted;
  auto definitions = find_metrics(catalog, request.names);
  for (const auto& own : request.own) definitions.push_back(&own);
  for (const auto* definition : definitions) {
    const auto has = [&](const char* text) {
      return definition->formula.find(text) != std::string::npos;
    };
    const int copies = has("?") ? placeholder_count(catalog.machine(), has("core\\=?")) : 1;
    const bool names_pmu = catalog.find_pmus("").size() > 1 && !definition->pmu.empty();
    for (int copy = 0; copy < copies; ++copy) {
      const auto suffix = (has("?") ? fmt::format("_{}", copy) : "") +
                          (names_pmu ? " [" + definition->pmu + "]" : "");
      wanted.push_back({definition, suffix, bind_metric(catalog, constants, *definition, copy)});
    }
  }
  // The larger go first, so that the smaller find their events among them.
  std::ranges::stable_sort(wanted, std::greater(),
                           [](const Wanted& each) { return each.bound.operands.size(); });
  Planner planner(catalog, request, events);
  std::vector<Metric> metrics;
  for (auto& [definition, suffix, bound] : wanted) {
    metrics.emplace_back(planner.add(*definition, std::move(bound))).name += suffix;
  }
  return metrics;
}

}  // namespace perfhost::events
