#pragma once

#include <perfhost/table_builder.hpp>

#include "engine/query/recording.hpp"

namespace perfhost::doctor {

// Reads the recording, and gives a table of its flaws and one of the places of its files.
std::vector<TableBuilder> examine_recording(query::Recording& recording);

}  // namespace perfhost::doctor
