#pragma once

#include "engine/capture/interpreters/list_plan.hpp"
#include "engine/capture/interpreters/listed_codes.hpp"
#include "engine/capture/interpreters/pauses.hpp"
#include "engine/capture/open/target.hpp"
#include "system/paused_thread.hpp"

namespace perfhost::capture {

// A thread that has stopped or is blocked, and so can be read as it is.
struct StillThread {
  TargetThread thread;
  kernel::ThreadRegisters registers;
  bool has_all_registers = true;  // Or else only the three that have names.
  std::uint64_t start_stack = 0;  // Of its program.
  std::vector<std::string> kernel_functions = {};
};

// Copies its stack, and with a plan its interpreter's frames. The result's times are not set.
Pause read_still(const StillThread& still, const list_plan* plan, ListedCodes& codes);

}  // namespace perfhost::capture
