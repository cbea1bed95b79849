// From a function's name to the probes that time it.
#pragma once

#include "loaded_files.hpp"

namespace perfhost::calls {

// The probes make these two events. Both have the fields `roles`, `sp`, `caller` (the return
// address), and for Go `goroutine` and `stack_end`.
constexpr const char* entry_event = "entry";
constexpr const char* exit_event = "exit";

struct ProbePlan {
  std::string place;  // A file, or "the kernel".
  bool is_go = false;
  std::vector<kernel::Probe> probes;  // Without a group.
};

// Takes the first file that has the function, or else the kernel. Throws Error with the cause.
ProbePlan plan_probes(const Host& host, LoadedFiles& files, const std::string& function);

}  // namespace perfhost::calls
