#include "histogram.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost::ftrace {
namespace {

std::string_view unit_name(std::uint64_t nanoseconds) {
  if (nanoseconds < 1'000'000) return nanoseconds == 1 ? "ns" : "us";
  return nanoseconds == 1'000'000 ? "ms" : "s";
}

}  // namespace

// perf calls 1024 us a millisecond. Here the row before it ends at 1000.
Histogram::Histogram(bool in_nanoseconds) {
  const std::uint64_t least = in_nanoseconds ? 1 : 1000;
  rows_.push_back({0, least});
  for (const std::uint64_t unit : {least, 1000 * least}) {
    for (std::uint64_t count = 1; count < 1000; count *= 2) rows_.push_back({count * unit, unit});
  }
  rows_.push_back({1'000'000 * least, 1'000'000 * least});
}

void Histogram::add(std::uint64_t nanoseconds) {
  ++std::prev(std::ranges::upper_bound(rows_, nanoseconds, {}, &Row::first))->count;
  longest_ = std::max(longest_, nanoseconds);
}

std::string Histogram::perfs_text() const {
  constexpr std::uint64_t width = 46;
  std::uint64_t total = 0;
  for (const auto& row : rows_) total += row.count;
  auto text = fmt::format("# {:14} | {:>10} | {:{}} |\n", "  DURATION", "COUNT", "GRAPH", width);
  for (auto row = rows_.begin(); row != rows_.end(); ++row) {
    const auto end = row + 1 != rows_.end() ? std::to_string(row[1].first / row->unit) : "...";
    const std::string bar(total != 0 ? row->count * width / total : 0, '#');
    text += fmt::format("  {:4} - {:4} {:>2} | {:10} | {:{}} |\n", row->first / row->unit, end,
                        unit_name(row->unit), row->count, bar, width);
  }
  return text;
}

TableBuilder Histogram::table() const {
  TableBuilder table;
  auto& firsts = table.add_column("from_ns", "From (ns)", PERFHOST_COLUMN_UNSIGNED);
  auto& ends = table.add_column("below_ns", "Below (ns)", PERFHOST_COLUMN_UNSIGNED);
  auto& counts = table.add_column("calls", "Calls", PERFHOST_COLUMN_UNSIGNED);
  for (auto row = rows_.begin(); row != rows_.end(); ++row) {
    firsts.add_integer(row->first);
    ends.add_integer(row + 1 != rows_.end() ? row[1].first
                                            : std::max(2 * row->first, longest_ + 1));
    counts.add_integer(row->count);
  }
  return table;
}

}  // namespace perfhost::ftrace
