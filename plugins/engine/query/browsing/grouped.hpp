#pragma once

#include "engine/query/browsing/focus_filter.hpp"
#include "engine/query/browsing/query.hpp"
#include "engine/query/browsing/sample_store.hpp"
#include "engine/query/grouping/row_table.hpp"

namespace perfhost::browsing {

// The samples of a scene, summed into the rows of a layout.
class Grouped {
 public:
  Grouped(Scene scene, grouping::Layout layout);

  const Scene& scene() const { return scene_; }
  query::Recording& recording() const { return scene_.source->recording(); }
  const grouping::Layout& layout() const { return layout_; }
  const grouping::EventSet& events() const { return events_; }
  const grouping::Rows& rows() const { return rows_; }
  bool has_chains() const { return settings_.chains; }

  grouping::RowTable make_table(bool with_chains);

  // Of a row at this level of a hierarchy.
  Subjects subjects_of(const grouping::KeyValues& row, std::uint32_t level) const;

 private:
  struct Example {
    ThreadId thread;
    perfhost_branch branch;
  };

  grouping::RowSettings make_settings();
  void add(const model::Batch& batch, std::span<const Weight> weights, grouping::Selector& selector,
           StackSums& sums);
  bool accepts(const model::Batch& batch, std::uint32_t row);
  bool has_key(std::string_view name, std::uint32_t level) const;

  Scene scene_;
  grouping::Layout layout_;
  grouping::EventSet events_;
  FocusFilter filter_;
  grouping::KeySet keys_;
  boost::unordered_flat_map<grouping::TupleId, Example> examples_;  // By context.
  grouping::RowSettings settings_;
  grouping::Rows rows_;
};

}  // namespace perfhost::browsing
