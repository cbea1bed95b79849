#pragma once

#include <array>
#include <set>
#include <span>

#include "engine/capture/count/sheet.hpp"
#include "engine/events/metrics.hpp"

namespace perfhost::counts {

struct SummarySettings {
  Aggregation aggregation = Aggregation::whole;
  bool scales = true;              // Makes up for the time in which an event had no counter.
  bool merges = true;              // Shows an event of several like PMUs as one.
  bool merges_cores = false;       // Likewise for an event of several kinds of core.
  bool repeats_core_sums = false;  // Each CPU shows its core's sum of an event with `percore`.
  int cache_level = last_cache;
  bool hides_idle = false;  // Leaves out lines of zero.
};

struct Spread {
  double mean = 0;
  double error = 0;  // The standard error of the mean.

  static Spread of(std::span<const double> values);
  double percent() const { return mean != 0 ? 100 * error / mean : 0; }
};

// Adds up the sites of each place, and averages over runs.
class Summary {
 public:
  Summary(const SummarySettings& settings, std::span<const events::Metric> metrics)
      : settings_(settings), metrics_(metrics) {}

  void add_run(const Setup& setup, const Round& round);
  Sheet sheet() const;
  const std::vector<CountedEvent>& events() const { return events_; }

 private:
  // One event in one place.
  struct Cell {
    std::vector<double> counts;  // For each run: NaN if it never had a counter.
    std::uint64_t enabled = 0;
    std::uint64_t running = 0;
    std::set<int> cpus;
  };
  struct Place {
    std::string name;
    std::map<std::size_t, Cell> cells;  // By event.
  };
  using PlaceKey = std::array<int, 5>;

  PlaceKey enter_place(const Setup& setup, kernel::Site site, Aggregation aggregation);
  std::vector<PlaceKey> enter_places(const Setup& setup, const CountedEvent& event,
                                     kernel::Site site);
  std::string name_of(const events::EventRequest& event) const;
  std::vector<std::vector<std::size_t>> rows() const;
  std::vector<double> means_in(const Place& place) const;
  std::optional<Line> line_of(const Place& place, std::span<const std::size_t> row) const;
  void add_metrics(Section& section, const Place& place,
                   std::span<const std::vector<std::size_t>> rows) const;
  Derived evaluate(const events::Metric& metric, std::span<const double> means) const;

  SummarySettings settings_;
  std::span<const events::Metric> metrics_;
  std::vector<CountedEvent> events_;
  std::map<PlaceKey, Place> places_;
  std::vector<double> elapsed_;  // For each run.
};

}  // namespace perfhost::counts
