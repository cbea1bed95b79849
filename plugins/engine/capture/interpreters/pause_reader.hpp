#pragma once

#include "engine/capture/interpreters/listed_codes.hpp"
#include "engine/capture/interpreters/pauses.hpp"
#include "engine/capture/open/target.hpp"
#include "support/list_entries.h"
#include "system/paused_thread.hpp"

namespace perfhost::capture {

// Copies the stack and the interpreter's frames of a thread that has stopped. Its times are not
// set.
Pause read_paused(TargetThread thread, const kernel::ThreadRegisters& registers,
                  const list_key& program, const list_plan& plan, ListedCodes& codes);

}  // namespace perfhost::capture
