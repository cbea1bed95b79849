// A recording's samples and timed branches, summed by function and address.
#pragma once

#include "engine/query/annotation/annotated_function.hpp"
#include "engine/query/grouping/event_sets.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::annotation {

// Code that ran from the target of one taken branch to the next. Addresses are a location's.
struct Run {
  std::optional<std::uint64_t> start;  // Nothing if it is unknown, or in another function.
  std::uint64_t branch = 0;
  std::uint64_t count = 0;
  std::uint64_t cycles = 0;
};

struct FunctionHits {
  const model::File* file = nullptr;
  std::string_view name;
  symbols::Function function;
  Costs totals;
  std::map<std::uint64_t, Costs> by_address;
  std::vector<Run> runs;
  symbols::Demangler* demangler = nullptr;  // For the names of what it calls and inlines.
  bool is_nameless = false;
  std::string_view ending;  // See Names::ending_of.

  // As `report` shows it, or as any of its symbols is, mangled or not.
  bool is_named(std::string_view wanted) const;
};

struct GroupHits {
  EventGroup group;
  std::vector<FunctionHits> functions;  // The most costly first.
  std::map<FileId, Costs> nameless;     // What is in no known function.
};

// Picks the functions that a user means by a name, which may be a short one. Throws Error if it
// fits several.
using FunctionTest = std::function<bool(const FunctionHits&)>;
FunctionTest choose_functions(std::span<const GroupHits> groups, const std::string& wanted);

struct EventSums {
  boost::unordered_flat_map<LocationId, Cost> costs;
  // By start and branch. `samples` counts the runs, and `period` their cycles.
  boost::unordered_flat_map<std::pair<LocationId, LocationId>, Cost> runs;

  void add(LocationId location, Cost cost) {
    costs[location].samples += cost.samples;
    costs[location].period += cost.period;
  }
};

// Reads to the end. `together` is as for grouping::choose_event_sets. With `skips_empty`, a group
// loses the events that have no samples.
std::vector<GroupHits> gather_hits(query::Recording& recording, std::optional<bool> together,
                                   bool skips_empty = false);

// The same for one set of events, from samples that were read earlier.
class HitSums {
 public:
  explicit HitSums(query::Recording& recording);

  void add(std::uint32_t event, LocationId location, Cost cost);
  void add_branches(const model::Batch& batch);
  GroupHits of(const grouping::EventSet& set) const;

 private:
  query::Recording& recording_;
  std::vector<EventSums> sums_;
};

}  // namespace perfhost::annotation
