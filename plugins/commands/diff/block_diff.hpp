#pragma once

#include <perfhost/table_builder.hpp>

#include "comparison.hpp"

namespace perfhost::diff {

// -c cycles: how the mean cycles of each block of code changed, in a table for each event and
// file. `with_spread` adds the error of each change, and a histogram.
std::vector<TableBuilder> compare_blocks(const Host& host, const Sources& sources,
                                         bool with_spread);

}  // namespace perfhost::diff
