// What report --stats shows: how many records of each type a recording has.
#pragma once

#include <perfhost/table_builder.hpp>

#include "engine/perfdata/reader.hpp"

namespace perfhost::frontend {

// In perf's layout, which scripts parse.
std::string statistics_text(const perfdata::Reader& reader);
TableBuilder statistics_table(const perfdata::Reader& reader);

}  // namespace perfhost::frontend
