#pragma once

#include "engine/model/function_table.hpp"
#include "engine/query/windows/labeller.hpp"
#include "engine/query/windows/window_sums.hpp"

namespace perfhost::windows {

// Turns the samples of a recording into those of a store: first sums by its ids, and later names.
class WindowNamer {
 public:
  // Before the recording's first batch.
  WindowNamer(query::Recording& recording, Labels given, Labeller::CgroupFinder finder = {});

  // Adds a row of the recording's latest batch.
  void sum(const model::Batch& batch, std::uint32_t row, StackSums& sums) {
    sums.add({batch.event[row], labeller_.label(batch, row), batch.location[row], batch.stack[row],
              batch.weight(row)});
  }

  void name(std::span<const StackSum> sums, WindowSums& window);

 private:
  Series series_of(const StackSum& sum) const;
  std::vector<LocationId> locations_of(const StackSum& sum);
  StoredFrame frame_at(LocationId location);

  query::Recording& recording_;
  const model::Catalog& catalog_;
  model::Names& names_;
  model::FunctionTable functions_;
  Labeller labeller_;
};

}  // namespace perfhost::windows
