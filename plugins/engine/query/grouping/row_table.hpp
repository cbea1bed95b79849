// The steps of make_report_tables, for a reader that groups the same samples many times.
#pragma once

#include "engine/query/grouping/event_sets.hpp"
#include "engine/query/grouping/key_cells.hpp"
#include "engine/query/grouping/report_tables.hpp"
#include "engine/query/grouping/rows.hpp"

namespace perfhost::grouping {

RowSettings row_settings(const query::Recording& recording, const Layout& layout,
                         const ReportStyle& style);

// The table of one event or group, and where its rows came from.
struct RowTable {
  struct Origin {
    KeyValues values;
    std::uint32_t chain_row;  // Among the Rows, or no_id.
  };

  TableBuilder table;
  std::vector<Origin> origins;
  Weight whole;  // What the shares of the first event are of.
};

RowTable make_row_table(query::Recording& recording, const Rows& rows, const EventSet& set,
                        KeySet& keys, const Layout& layout, const ReportStyle& style,
                        bool with_chains);

}  // namespace perfhost::grouping
