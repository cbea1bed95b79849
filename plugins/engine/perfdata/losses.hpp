#pragma once

#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// Records that found no room in a buffer.
struct Losses {
  std::uint64_t samples = 0;
  std::uint64_t others = 0;  // Those of processes: their mappings, names and switches.
  bool are_mixed = false;    // The recorder could not tell, so `samples` may count others too.
};

// Adds up LOST and LOST_SAMPLES records.
class LossCounter {
 public:
  void count(kernel::Record record, const std::vector<Event>& events, std::uint32_t event,
             std::uint64_t time);
  Losses total(const std::vector<Event>& events) const;

 private:
  std::uint64_t from_buffers_ = 0;  // As records with a time tell.
  std::uint64_t by_events_ = 0;     // As the recorder counted at the end.
  std::uint64_t by_trackers_ = 0;   // The same, for events without samples.
  std::uint64_t others_ = 0;        // Records that the recorder knew to be no samples.
  bool are_of_any_kind_ = false;    // Those counts may include records that were no samples.
};

// A warning for each kind, with advice that suits the events.
std::vector<std::string> describe_losses(const Losses& losses, const std::vector<Event>& events);

}  // namespace perfhost::perfdata
