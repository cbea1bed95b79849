#pragma once

#include "engine/unwind/walk.hpp"

namespace perfhost::unwind {

struct PluginStep {
  std::uint32_t outcome;  // A PERFHOST_STEP_*.
  Cursor::Step step;      // Unless the outcome leaves the step to the host.
};

// Shows the cursor's frame to a plugin, which may add frames to the stack and move the cursor.
PluginStep step_by_plugin(Claim& claim, CodeView& code, const Sampled& sampled, Cursor& cursor,
                          UserStack& stack);

}  // namespace perfhost::unwind
