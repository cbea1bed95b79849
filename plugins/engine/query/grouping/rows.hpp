#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/query/grouping/charger.hpp"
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
  std::vector<Chains> chains_of(std::uint32_t row) const;

 private:
  // The chains of one row in one part.
  struct ChainList {
    std::uint32_t part;
    std::uint32_t last_link;
    std::uint32_t earlier;  // The row's list in an earlier part, or no_id.
  };

  void lay_out_paths(std::span<const StackSum> entries, const ShownStacks& shown);
  void add(const Charger& part, RowIndex& index);

  RowSettings settings_;
  std::vector<Row> rows_;
  std::vector<std::uint32_t> last_lists_;  // By row.
  std::vector<ChainList> chain_lists_;
  std::vector<std::vector<ChainLink>> chain_links_;  // By part.
  std::vector<Weight> charged_;
  std::vector<std::vector<std::uint32_t>> by_event_;
  std::vector<TupleId> places_;

  boost::unordered_flat_map<std::pair<std::uint32_t, bool>, PeriodByMode> modes_;
  FrameNames frame_names_;
  Paths paths_;
};

}  // namespace perfhost::grouping
