#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "tables.hpp"

namespace perfhost::pprof {

// A sample type that becomes an event. Positions are among a sample's values.
struct EventType {
  std::string_view name;
  std::string_view unit;
  std::size_t value_position = 0;
  std::optional<std::size_t> count_position = {};  // Of the type that counts its samples.
  bool has_own_count = false;                      // That type serves no other event.
};

// The one that pprof would show comes first.
std::vector<EventType> event_types(const Tables& tables);

}  // namespace perfhost::pprof
