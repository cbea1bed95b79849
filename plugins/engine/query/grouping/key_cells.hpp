#pragma once

#include <perfhost/table_builder.hpp>

#include "engine/base/executor.hpp"
#include "engine/query/grouping/key_set.hpp"

namespace perfhost::grouping {

struct KeyValues {
  TupleId context;
  TupleId place;
};

// One key's cells for some rows. Each distinct value is described and ranked once.
class KeyCells {
 public:
  KeyCells(KeySet& keys, std::size_t key, std::span<const KeyValues> rows, Executor& executor);

  // Equal only for equal values.
  std::uint32_t rank_of(std::uint32_t row) const { return rank_of_row_[row]; }

  // A row of no_id has no value. `samples` has one for each of `rows`.
  ColumnBuilder& add_column(TableBuilder& table, std::span<const std::uint32_t> rows,
                            std::span<const std::uint64_t> samples) const;

 private:
  // Its text and its label lie side by side in a page.
  struct Cell {
    std::uint64_t value;
    std::uint32_t page = 0;
    std::uint32_t start = 0;
    std::uint32_t text_size = 0;
    std::uint32_t label_size = 0;
  };

  void describe_page(std::size_t page);
  void put_in_order(Executor& executor);

  SortKey& key_;
  std::vector<std::string> pages_;
  std::vector<Cell> cells_;  // By rank.
  std::vector<std::uint32_t> rank_of_row_;
};

}  // namespace perfhost::grouping
