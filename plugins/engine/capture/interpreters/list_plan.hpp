#pragma once

#include <perfhost/frame_list.h>

#include <optional>

#include "support/list_entries.h"

namespace perfhost::capture {

// Nothing if the description is empty or breaks the rules of frame_list.h.
std::optional<list_plan> plan_of(const perfhost_frame_list& list, std::uint64_t file_start);

}  // namespace perfhost::capture
