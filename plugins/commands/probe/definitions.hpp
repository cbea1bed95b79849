// What -D prints.
#pragma once

#include "engine/probes/planner.hpp"

namespace perfhost {

// The lines that tracefs takes.
std::string tracefs_definitions(const std::vector<probes::PlannedProbe>& probes);
// The lines of a boot configuration, with which the kernel adds them as it starts.
std::string boot_definitions(const std::vector<probes::PlannedProbe>& probes);

}  // namespace perfhost
