// What travels with a profile that is handed to a format.
#pragma once

#include <perfhost/profile.hpp>

#include "engine/query/quality/quality.hpp"

namespace perfhost::query {

// The flaws of a recording that has been read to its end, and what the reading left out.
std::vector<Note> notes_on(Recording& recording, const Quality& quality);

}  // namespace perfhost::query
