#pragma once

#include <map>

#include "engine/events/event_catalog.hpp"
#include "engine/events/formula.hpp"

namespace perfhost::events {

// A metric for this machine. Its formula has no other metric, no constant and no branch that is
// never taken, so each name in it is an event to count.
struct BoundMetric {
  Formula formula;
  // In order of first use. A name is several events where several PMUs have it.
  std::vector<std::pair<std::string, std::vector<EventRequest>>> operands;
  bool may_be_grouped = true;
};

// `placeholder` takes the place of '?'. Throws Error with the metric and the cause.
BoundMetric bind_metric(EventCatalog& catalog, const std::map<std::string, double>& constants,
                        const TableMetric& metric, int placeholder);

}  // namespace perfhost::events
