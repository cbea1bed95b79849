#pragma once

#include "engine/events/metrics.hpp"
#include "frontend/options/event_options.hpp"

namespace perfhost::counting {

struct CountingPlan {
  std::vector<events::EventRequest> events;
  std::vector<events::Metric> metrics;
};

// The options of `stat` that say what to count.
class EventChoice {
 public:
  void declare(Options& options);

  bool is_default() const {
    return !events_.names_events() && metrics_.names.empty() && !topdown_level_ &&
           !counts_transactions_ && !counts_smis_;
  }
  bool names_cgroups() const { return events_.names_cgroups() || !each_cgroup_.empty(); }

  // `covers_cores` says that every thread of each measured core is measured.
  CountingPlan plan(events::EventCatalog& catalog, bool of_system, bool covers_cores) const;

 private:
  void declare_metric_sets(Options& options);
  events::MetricRequest all_metrics(events::EventCatalog& catalog) const;
  CountingPlan for_each_cgroup(const CountingPlan& plan) const;

  frontend::EventOptions events_;
  events::MetricRequest metrics_;
  std::vector<std::string> each_cgroup_;
  std::string core_type_;
  std::optional<int> topdown_level_;
  bool counts_transactions_ = false;
  bool counts_smis_ = false;
  int detail_ = 0;
  bool as_one_group_ = false;
  bool counts_nothing_ = false;
};

}  // namespace perfhost::counting
