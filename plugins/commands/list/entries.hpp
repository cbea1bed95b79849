#pragma once

#include "engine/events/event_catalog.hpp"

namespace perfhost::listing {

enum class Kind : std::uint8_t {
  hardware,
  software,
  tool,
  cache,
  driver,
  table,
  syntax,
  tracepoint,
  pfm,
  metric
};

// An event or a metric that can be named on this machine.
struct Entry {
  Kind kind;
  std::string name;
  std::string alias;
  std::string summary;
  std::string description;
  std::string pmu;
  std::string encoding;             // An event's terms, or a metric's formula.
  std::vector<std::string> topics;  // An event has at most one. For a metric, its groups.
  bool is_deprecated = false;
  std::string scale_and_unit;  // As in pmu-events JSON: "100%". Empty if it has neither.
};

std::vector<Entry> list_entries(events::EventCatalog& catalog, Kind kind);

// As perf labels it, such as "Software event".
std::string_view label_of(const Entry& entry);

}  // namespace perfhost::listing
