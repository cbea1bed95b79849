// What the rows of one recording's table weigh.
#pragma once

#include "comparison.hpp"

namespace perfhost::diff {

// Splits a row into parts whose periods are nearly equal, so that their squares can be summed.
constexpr std::string_view period_key = "period_range";

const Column& column_named(const Table& table, std::string_view name);
std::uint64_t number_in(const Column& column, std::uint32_t row);  // 0 for text.

class RowWeights {
 public:
  explicit RowWeights(const Table& table);

  bool have_children() const { return children_ != nullptr; }
  const Column& last_measure() const { return have_children() ? *children_ : periods_; }
  // With its children, if the table has them.
  Weight of(std::uint32_t row) const;
  const Weight& shown() const { return shown_; }  // Each sample of the rows, once.

 private:
  Weight own_weight(std::uint32_t row) const;
  std::uint64_t range_of(std::uint32_t row) const;

  const Column& periods_;
  const Column& samples_;
  const Column* children_;
  const Column* ranges_;
  Weight shown_;
  std::map<std::uint64_t, Weight> by_range_;
};

}  // namespace perfhost::diff
