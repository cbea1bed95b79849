#pragma once

#include "engine/perfdata/metadata.hpp"

namespace perfhost::perfdata {

// Records that found no room in a buffer.
struct Losses {
  std::uint64_t samples = 0;
  std::uint64_t others = 0;  // Those of processes: their mappings, names and switches.
  bool are_mixed = false;    // The recorder could not tell, so `samples` may count others too.
};

// A warning for each kind, with advice that suits the events.
std::vector<std::string> describe_losses(const Losses& losses, const std::vector<Event>& events);

}  // namespace perfhost::perfdata
