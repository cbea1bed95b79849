#include "row_weights.hpp"

#include <algorithm>
#include <cmath>

namespace perfhost::diff {
namespace {

const Column* find_column(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns(), name, &Column::name);
  return found != table.columns().end() ? &*found : nullptr;
}

Weight with_equal_periods(std::uint64_t period, std::uint64_t samples) {
  const auto sum = static_cast<double>(period);
  return {period, samples, samples != 0 ? sum * sum / static_cast<double>(samples) : 0};
}

}  // namespace

const Column& column_named(const Table& table, std::string_view name) {
  const auto* found = find_column(table, name);
  if (found == nullptr) throw Error("the analysis gave no column '" + std::string(name) + "'");
  return *found;
}

std::uint64_t number_in(const Column& column, std::uint32_t row) {
  return column.visit(row, []<typename Value>(Value value) -> std::uint64_t {
    if constexpr (std::is_integral_v<Value>) return static_cast<std::uint64_t>(value);
    return 0;
  });
}

RowWeights::RowWeights(const Table& table)
    : periods_(column_named(table, "period")),
      samples_(column_named(table, "samples")),
      children_(find_column(table, "period_children")),
      ranges_(find_column(table, period_key)) {
  // Among the keys, it is no measure of ours.
  if (find_column(table, "overhead_children") == nullptr) children_ = nullptr;
  for (std::uint32_t row = 0; row < table.row_count(); ++row) {
    shown_ += own_weight(row);
    if (have_children()) by_range_[range_of(row)] += own_weight(row);
  }
}

Weight RowWeights::own_weight(std::uint32_t row) const {
  return with_equal_periods(number_in(periods_, row), number_in(samples_, row));
}

std::uint64_t RowWeights::range_of(std::uint32_t row) const {
  return ranges_ != nullptr ? number_in(*ranges_, row) : 0;
}

// The table does not count the samples of children. They are like the others of their range.
Weight RowWeights::of(std::uint32_t row) const {
  const std::uint64_t period = have_children() ? number_in(*children_, row) : 0;
  if (period == 0) return own_weight(row);
  const auto& alike = by_range_.at(range_of(row));
  const double step = alike.period != 0
                          ? static_cast<double>(alike.period) / static_cast<double>(alike.samples)
                          : static_cast<double>(std::max<std::uint64_t>(range_of(row), 1));
  const double samples = std::max(1.0, std::round(static_cast<double>(period) / step));
  return with_equal_periods(period, static_cast<std::uint64_t>(samples));
}

}  // namespace perfhost::diff
