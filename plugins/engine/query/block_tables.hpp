#pragma once

#include "engine/query/grouping/report_tables.hpp"

namespace perfhost::query {

// report --total-cycles. Reads the rest of the recording, and makes a table of blocks of code for
// each event. Throws Error if no branch has its cycles.
std::vector<TableBuilder> make_block_tables(Recording& recording,
                                            const grouping::ReportStyle& style);

}  // namespace perfhost::query
