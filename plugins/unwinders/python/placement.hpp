#pragma once

#include <perfhost/frame_list.hpp>
#include <vector>

#include "layout.hpp"

namespace perfhost::python {

// From 3.12 on, each call of the evaluation loop puts such a frame in the list. It is of no code.
bool is_entry_frame(const Layout& layout, const perfhost_listed_frame& frame);

// For each listed frame, the native one whose evaluation loop runs it. They never fall, and are
// past the last where that frame is not among them. `loop` is the code of _PyEval_EvalFrameDefault.
std::vector<std::size_t> place_frames(const Layout& layout, CodeRange loop,
                                      const ListedStack& stack);

}  // namespace perfhost::python
