// The metrics that options of `stat` stand for. Each function throws if the machine lacks them.
#pragma once

#include "engine/events/event_catalog.hpp"

namespace perfhost::counting {

// The name of a group. Level 0 is the deepest that there is.
std::string topdown_group(events::EventCatalog& catalog, int level);

std::vector<events::TableMetric> transaction_metrics(events::EventCatalog& catalog);
std::vector<events::TableMetric> smi_metrics(events::EventCatalog& catalog);

}  // namespace perfhost::counting
