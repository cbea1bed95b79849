#pragma once

#include <span>
#include <vector>

#include "grouping/key_set.hpp"
#include "grouping/tally.hpp"

namespace perfhost::grouping {

struct RowSettings {
  bool children = false;
  bool chains = false;
  bool callers_first = false;
};

struct Row {
  std::uint32_t event = 0;
  TupleId context = 0;
  TupleId place = 0;
  Weight self;
  Weight total;                     // With what its callees cost, if children are on.
  std::uint32_t longest_chain = 0;  // Puts a caller before a callee of equal weight.
};

// Functions that were on the stack together, in the order that the user reads them.
struct Chain {
  std::span<const profile::SymbolId> symbols;
  Weight weight;
};

// Reads the rest of a recording and sums it into rows. The work after reading follows the number
// of distinct stacks, not of samples.
class Rows {
 public:
  Rows(profile::Recording& recording, KeySet& keys, const RowSettings& settings);

  const std::vector<Row>& all() const { return rows_; }
  std::vector<Chain> chains_of(std::uint32_t row) const;

 private:
  // A row's share of one stack: the frames of symbols_ from `first` on.
  struct Occurrence {
    std::uint32_t first;
    std::uint32_t count;
    std::uint32_t path;
  };

  struct RowState {
    std::uint32_t last_path = profile::no_id;
    std::vector<Occurrence> occurrences;
  };

  std::uint32_t row_for(std::uint32_t event, TupleId context, TupleId place);
  void charge(std::uint32_t row, std::uint32_t path, std::size_t first_frame);

  RowSettings settings_;
  std::vector<Row> rows_;
  std::vector<RowState> states_;
  Tally row_indexes_;
  Tally paths_;  // Stacks that look alike once named, with a place as their leaf.
  std::vector<profile::SymbolId> symbols_;
};

}  // namespace perfhost::grouping
