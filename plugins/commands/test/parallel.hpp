#pragma once

#include <functional>
#include <vector>

namespace perfhost::self_test {

// Prints, and tells whether all went well.
using Job = std::function<bool()>;

// Both run every job, and tell whether all went well.
bool run_in_turn(const std::vector<Job>& jobs);
// Each has a process of its own. What they print comes in their order, and is never mixed.
bool run_in_parallel(const std::vector<Job>& jobs);

}  // namespace perfhost::self_test
