#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/perfdata/event_index.hpp"
#include "engine/perfdata/stretch.hpp"

namespace perfhost::capture {

// Puts the records of rounds in time order. A buffer that was drained late in one round may hold
// records newer than another's in the next. So a round releases only what is no newer than the
// round before, which is then all released.
class TimeOrder {
 public:
  explicit TimeOrder(const perfdata::EventIndex& events) : events_(events) {}

  // Takes the round, and leaves a string to fill next. Records up to `settled` are known to be all
  // there. The result lives until the next call.
  std::span<const perfdata::TimedRecord> release(std::string& round, std::uint64_t settled = 0);

 private:
  const perfdata::EventIndex& events_;
  std::array<std::string, 2> rounds_;  // The latest first.
  std::vector<perfdata::TimedRecord> waiting_;
  std::size_t released_ = 0;  // Of those.
  std::uint64_t latest_time_ = 0;
};

}  // namespace perfhost::capture
