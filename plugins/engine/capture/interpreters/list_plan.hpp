#pragma once

#include <perfhost/frame_list.h>

#include <optional>
#include <string>

#include "support/list_entries.h"

namespace perfhost::capture {

// One run of a program that keeps a list of its frames, and the children that it forks.
struct Interpreter {
  std::string runtime;  // The name of its unwinder.
  list_key key;
  list_plan plan;
};

// Nothing if the description is empty or breaks the rules of frame_list.h.
std::optional<list_plan> plan_of(const perfhost_frame_list& list, std::uint64_t file_start);

}  // namespace perfhost::capture
