#pragma once

#include "checks.hpp"

namespace perfhost::doctor {

// Whether the functions of each runtime are shown with no flag: those that have an unwinder, and
// the others that are on the PATH.
std::vector<Finding> examine_runtimes(const Host& host);

// The same for the runtime of a running process.
Finding examine_process(const Host& host, const kernel::Machine& machine, int pid);

}  // namespace perfhost::doctor
