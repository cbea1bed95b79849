#pragma once

#include <memory>

#include "engine/query/browsing/focus.hpp"
#include "engine/query/grouping/event_sets.hpp"
#include "engine/query/grouping/report_tables.hpp"

namespace perfhost::browsing {

class SampleStore;

// All that the user has asked of a profile.
struct Query {
  grouping::LayoutRequest layout;
  grouping::ReportStyle style;
  Focus focus;
  std::size_t event_set = 0;  // Among those of event_sets().
};

// A query, and the samples to put it to.
struct Scene {
  std::shared_ptr<SampleStore> source;
  Query query;

  std::vector<grouping::EventSet> event_sets() const;
  grouping::EventSet events() const { return event_sets().at(query.event_set); }
  grouping::Layout layout() const;
};

}  // namespace perfhost::browsing
