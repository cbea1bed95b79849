#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/query/grouping/key_set.hpp"
#include "engine/query/grouping/paths.hpp"
#include "engine/query/grouping/selector.hpp"
#include "support/call_tree.hpp"

namespace perfhost::grouping {

struct RowSettings {
  bool children = false;
  bool chains = false;
  bool callers_first = false;
  ChainStyle::Frames frames = ChainStyle::Frames::function;
  bool with_full_paths = false;
  bool by_mode = false;
  Selection selection;
  std::function<StackSums(Selector&)> read;  // Optional. Takes the place of reading the recording.
  std::size_t event_count = 0;               // Of those sums, if they have more than the recording.
  std::uint64_t unit = 1;                    // What 1 is in those sums, which may have fractions.
};

struct Row {
  std::uint32_t event = 0;
  TupleId context = 0;
  TupleId place = 0;
  std::uint32_t longest_chain = 0;  // Puts a caller before a callee of equal weight.
  Weight self;
  Weight total;     // With what its callees cost, if children are on.
  Weight rejected;  // What it would also have without the filters.
};

using PeriodByMode = std::array<std::uint64_t, PERFHOST_MODE_GUEST_USER + 1>;

// Reads the rest of a recording and sums it into rows. The work after reading follows the number
// of distinct stacks, not of samples.
class Rows {
 public:
  Rows(query::Recording& recording, KeySet& keys, const RowSettings& settings);

  const std::vector<Row>& all() const { return rows_; }
  // Indexes into all().
  std::span<const std::uint32_t> of_event(std::uint32_t event) const { return by_event_.at(event); }

  // The samples of an event that count in any row.
  Weight charged(std::uint32_t event) const { return charged_.at(event); }
  // Each is zero unless the settings ask for it.
  PeriodByMode modes_of(std::uint32_t row, bool rejected) const;
  // A period or a number of samples, to the nearest whole one.
  std::uint64_t rounded(std::uint64_t sum) const {
    return settings_.unit == 1 ? sum : (sum + settings_.unit / 2) / settings_.unit;
  }
  // By location. no_id for one that is in no row.
  const std::vector<TupleId>& places() const { return places_; }
  const FrameNames& frame_names() const { return frame_names_; }
  const Paths& paths() const { return paths_; }
  const std::vector<Chains>& chains_of(std::uint32_t row) const { return states_[row].chains; }

 private:
  struct RowState {
    std::uint32_t last_path = no_id;
    std::uint32_t last_frame = CallTree::root;
    std::vector<Chains> chains;
  };

  std::uint32_t row_for(std::uint32_t event, TupleId context, TupleId place);
  void add_own(std::uint32_t row, const StackSum& entry, bool is_rejected);
  void charge(std::uint32_t row, std::uint32_t path, const Weight& weight, std::uint32_t depth);

  RowSettings settings_;
  std::vector<Row> rows_;
  std::vector<RowState> states_;
  std::vector<Weight> charged_;
  std::vector<std::vector<std::uint32_t>> by_event_;
  std::vector<TupleId> places_;
  boost::unordered_flat_map<std::pair<std::uint64_t, TupleId>, std::uint32_t> row_indexes_;
  boost::unordered_flat_map<std::pair<std::uint32_t, bool>, PeriodByMode> modes_;
  FrameNames frame_names_;
  Paths paths_;
};

}  // namespace perfhost::grouping
