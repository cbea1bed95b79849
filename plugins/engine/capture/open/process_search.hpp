// Finds running processes by their names and their ancestors.
#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "system/machine.hpp"

namespace perfhost::capture {

// Those that are called so, or whose program or script is. This process and its ancestors are left
// out, and so are those that the kernel does not let us observe, unless there are no others.
// Throws Error if there is none.
std::vector<int> find_processes_named(const kernel::Machine& machine, std::string_view name);

// At any depth, but for this process and all below it.
std::vector<int> find_descendants(const kernel::Machine& machine, const std::set<int>& ancestors);

// False for another user's process, or a set-user-ID program, unless we have the privilege.
bool may_observe(int pid);

// The kernel copies a thread's counters early in a fork, and shows the child in procfs only at its
// end. This gives the forks that these threads may be in the time to get there.
void await_forks(const kernel::Machine& machine, std::span<const int> tids);

}  // namespace perfhost::capture
