#pragma once

#include <perfhost/table_builder.hpp>

#include "grouping/chain_style.hpp"
#include "grouping/layout.hpp"
#include "profile/recording.hpp"

namespace perfhost::grouping {

// Reads the rest of the recording, and makes a table for each event that has samples.
// The tables borrow names from the recording.
std::vector<TableBuilder> make_report_tables(profile::Recording& recording, const Layout& layout,
                                             const ChainStyle& style);

}  // namespace perfhost::grouping
