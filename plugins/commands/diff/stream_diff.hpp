#pragma once

#include <perfhost/table_builder.hpp>

#include "comparison.hpp"

namespace perfhost::diff {

// --stream. A stream is the branches of one sample. Makes a table for each of the commonest streams
// of two recordings, with its share and the cycles of its branches in both.
std::vector<TableBuilder> compare_streams(const Host& host, const Sources& sources);

}  // namespace perfhost::diff
