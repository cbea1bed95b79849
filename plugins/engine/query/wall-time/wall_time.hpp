#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/model/sample_source.hpp"
#include "engine/query/wall-time/wait_sites.hpp"

namespace perfhost::query {

// Reads the events of `record --off-cpu` as one: see events/wait_events.hpp. It needs stacks, and
// samples in time order.
class WallTime {
 public:
  static std::unique_ptr<WallTime> of(model::SampleSource& source);  // Null for other recordings.

  bool is_merged_away(std::uint32_t event) const;

  // Sets what each row waited for, and merges the events if the settings ask for that. A wait that
  // lies partly outside any `times` is cut down to them.
  void apply(model::Batch& batch, std::span<const Range> times, model::Batch& scratch);

 private:
  struct Events {
    std::uint32_t all;  // The clock, or without one the blocked time.
    std::uint32_t blocked;
    std::uint32_t runnable;
    std::uint32_t wakeup;
  };

  struct Wakeup {
    ThreadId thread;
    StackId stack;
  };

  WallTime(model::SampleSource& source, Events events)
      : settings_(source.settings()), events_(events), sites_(source) {}

  perfhost_wait blocked_wait(const model::Batch& batch, std::uint32_t row);
  void charge_waiting_function(model::Batch& batch, std::uint32_t row);

  const model::ReadSettings& settings_;
  Events events_;
  WaitSites sites_;
  // By the time and the period of the wait that each is about to end.
  boost::unordered_flat_map<std::pair<std::uint64_t, std::uint64_t>, Wakeup> wakeups_;
};

}  // namespace perfhost::query
