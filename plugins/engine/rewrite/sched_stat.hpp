#pragma once

#include <memory>

#include "engine/rewrite/context.hpp"

namespace perfhost::rewrite {

// A sched_stat_* sample says how long a thread slept, but is taken in the thread that wakes it.
// This replaces it with the sleeper's last sched_switch sample, given that length as its period.
std::unique_ptr<Stage> make_sleep_merger(const Context& context);

}  // namespace perfhost::rewrite
