#pragma once

#include "engine/query/recording.hpp"

namespace perfhost::grouping {

// The events that share a table.
struct EventSet {
  std::string name;
  std::vector<std::uint32_t> events;
};

// With `together` unset, the recording's groups. If it is true and there are none, all that have
// samples are one group. If it is false, each event is alone.
std::vector<EventSet> choose_event_sets(const query::Recording& recording,
                                        const std::vector<bool>& has_samples,
                                        std::optional<bool> together);

}  // namespace perfhost::grouping
