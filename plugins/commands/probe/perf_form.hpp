// What scripts that run `perf probe` parse.
#pragma once

#include <perfhost/plugin.hpp>

#include "engine/probes/planner.hpp"

namespace perfhost {

// Such as "on scale:2 in /bin/shop with value", which repeats what was asked for.
std::string perfs_description(const probes::PlannedProbe& planned);

// What follows the list of new events. Scripts count its lines.
std::string perfs_advice(const std::string& event);

// To throw in the place of `error`. Its lines are printed here, unless `is_quiet`, and end in one
// that says what failed: `action` is such as "add events".
Error perfs_failure(const std::exception& error, std::string_view action, bool is_quiet);

}  // namespace perfhost
