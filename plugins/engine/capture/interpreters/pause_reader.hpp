#pragma once

#include "engine/capture/interpreters/list_plan.hpp"
#include "engine/capture/interpreters/listed_codes.hpp"
#include "engine/capture/interpreters/pauses.hpp"
#include "engine/capture/open/target.hpp"
#include "system/paused_thread.hpp"

namespace perfhost::capture {

// Copies the stack and the interpreter's frames of a thread that has stopped. Its times are not
// set.
Pause read_paused(TargetThread thread, const kernel::ThreadRegisters& registers,
                  const Interpreter& program, ListedCodes& codes);

}  // namespace perfhost::capture
