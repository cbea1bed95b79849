#pragma once

#include <set>

#include "engine/model/core_types.hpp"
#include "engine/model/read_settings.hpp"

namespace perfhost::query {

// --switch-on and --switch-off. There is one switch for all threads and CPUs.
class EventSwitch {
 public:
  // Throws UsageError for a name that is no event's.
  EventSwitch(const model::SwitchEvents& names, std::span<const events::Event> events,
              const model::CoreTypes& core_types);

  bool is_used() const { return !on_.empty() || !off_.empty(); }
  bool is_on() const { return is_on_; }

  // Takes the event of each sample, in time order, and says whether that sample is wanted.
  bool passes(std::uint32_t event);

 private:
  std::set<std::uint32_t> on_;
  std::set<std::uint32_t> off_;
  bool shows_own_events_;
  bool is_on_;
};

}  // namespace perfhost::query
