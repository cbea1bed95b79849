#pragma once

#include <perfhost/table_builder.hpp>

#include "engine/base/executor.hpp"
#include "engine/query/grouping/chain_style.hpp"
#include "engine/query/grouping/rows.hpp"

namespace perfhost::grouping {

inline double percent_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

// Builds the table of call chains for the rows of one event. It goes no deeper than the
// threshold lets the user see, which is what keeps a large report fast.
class ChainTable {
 public:
  ChainTable(TableBuilder& owner, const Rows& rows, const ChainStyle& style,
             std::uint64_t event_period);

  // Those of the owner, in order. no_id stands for one without chains.
  void add_rows(std::span<const std::uint32_t> rows, Executor& executor);

  // no_id for the frame that stands for what the threshold hid.
  FrameName name_of(std::uint32_t frame) const { return names_[frame]; }

 private:
  using Branch = Paths::Branch;

  struct Parent {
    std::uint32_t frame;
    Weight weight;
    bool is_trunk;  // Nothing has branched between the row and here.
  };

  struct Frame {
    FrameName name;
    std::uint32_t parent;  // Among those of its row.
    Weight weight;
    std::uint64_t whole;
    bool continues_parent;
  };
  using Frames = std::vector<Frame>;

  Frames tree_of(std::uint32_t row, Paths::Splitter& splitter) const;
  Frames whole_chains_of(std::uint32_t row) const;
  void add_frames(const Frames& frames);
  std::uint64_t least_shown(std::uint64_t whole) const;
  std::string_view text_of(FrameName name);

  TableBuilder& owner_;
  TableBuilder& table_;
  const Rows& rows_;
  ChainStyle style_;
  std::uint64_t event_period_;
  ColumnBuilder& functions_;
  ColumnBuilder& values_;
  std::vector<FrameName> names_;  // By frame.
  boost::unordered_flat_map<FrameName, std::string_view> labels_;
};

}  // namespace perfhost::grouping
