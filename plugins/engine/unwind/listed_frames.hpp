#pragma once

#include "engine/unwind/frame_state.hpp"
#include "engine/unwind/walk.hpp"

namespace perfhost::unwind {

// Has the plugin of the process's interpreter put the frames that were copied from its list among
// the native ones.
void add_listed_frames(CodeView& code, const Sampled& sampled, const StackCopy& copy,
                       UserStack& stack);

}  // namespace perfhost::unwind
