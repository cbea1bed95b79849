#pragma once

#include "engine/query/grouping/frame_names.hpp"
#include "engine/query/grouping/selector.hpp"
#include "support/call_tree.hpp"

namespace perfhost::grouping {

// The recording's stacks with inlined functions spelled out, and frames that show alike merged.
struct ShownStacks {
  struct Label {
    FrameName name;
    TupleId place;
    bool is_accepted;
  };

  // `places` is by location, or empty if frames have none.
  ShownStacks(query::Recording& recording, FrameNames& frame_names, Selector& selector,
              std::span<const TupleId> places);

  std::vector<FrameName> name_by_node() const;
  std::vector<std::uint32_t> depth_by_node() const;

  std::vector<Label> labels;
  CallTree tree;
  std::vector<std::uint32_t> from_recorded;
};

// The locations that stacks have as frames, in the order of their ids.
std::vector<LocationId> frame_locations(const model::Catalog& catalog);

}  // namespace perfhost::grouping
