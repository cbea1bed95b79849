#pragma once

#include <map>

#include "engine/events/event_catalog.hpp"
#include "engine/events/formula.hpp"

namespace perfhost::events {

struct Metric {
  std::string name;
  std::string unit;
  double scale = 1;
  Formula formula;
  // For each name in the formula, the events whose counts add up to it.
  std::map<std::string, std::vector<std::size_t>> operands;
  std::size_t anchor = 0;  // The event beside which it is shown.
};

struct MetricRequest {
  std::vector<std::string> names;  // Of metrics and of groups.
  std::vector<TableMetric> own;    // The command's, which no table has.
  bool groups_events = true;
  bool shares_events = true;
  bool covers_cores = false;  // Every thread of each measured core is measured.
};

// Appends what must be counted to `events`. A metric's events form a weak group on each PMU, so
// that they count the same stretches of time where they can.
std::vector<Metric> plan_metrics(EventCatalog& catalog, const MetricRequest& request,
                                 std::vector<EventRequest>& events);

}  // namespace perfhost::events
