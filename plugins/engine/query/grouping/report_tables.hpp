#pragma once

#include <perfhost/table_builder.hpp>

#include "engine/query/grouping/chain_style.hpp"
#include "engine/query/grouping/event_sets.hpp"
#include "engine/query/grouping/layout.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::grouping {

struct ReportStyle {
  ChainStyle chains;
  bool relative = false;                      // Shares are of what passes the filters, not of all.
  double least_percent = 0;                   // Smaller rows are left out.
  std::optional<bool> groups_events = false;  // As for choose_event_sets.
  bool skips_empty = true;
  bool needs_parent = false;  // These two are as in Selection.
  bool hides_unresolved = false;
  std::vector<std::uint32_t> widths;     // For each of the layout's columns. 0 leaves it free.
  std::uint32_t most_rows = UINT32_MAX;  // In a hierarchy, of the first level.

  // A command's own measures, which then stand in the place of events.
  struct MeasureName {
    std::string name;
    std::string heading;
  };
  std::vector<MeasureName> measures;

  std::optional<std::uint64_t> too_few_samples;  // Rows with no more of their own are left out.
  std::string symbol_part;                       // As in Selection.

  // Optional. Adds to a table whose rows each have one function, which it is given.
  std::function<void(TableBuilder&, const EventSet&, std::span<const SymbolId>)> add_columns;
};

// Reads the rest of the recording, and makes a table for each event or group that has samples.
// The recording must keep what its filter rejects. The tables borrow names from it.
std::vector<TableBuilder> make_report_tables(query::Recording& recording, const Layout& layout,
                                             const ReportStyle& style);

}  // namespace perfhost::grouping
