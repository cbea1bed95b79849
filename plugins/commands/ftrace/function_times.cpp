#include "function_times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <perfhost/suggest.hpp>

#include "support/printable.hpp"

namespace perfhost::ftrace {

FunctionTimes::Order FunctionTimes::parse_order(std::string_view word) {
  const std::vector<std::string> words = {"total", "avg", "max", "count", "name"};
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) throw UsageError(unknown_name_message("key", word, words));
  return static_cast<Order>(found - words.begin());
}

void FunctionTimes::add(const TimedCall& call) {
  auto known = by_name_.find(call.function);
  if (known == by_name_.end()) known = by_name_.emplace(call.function, Times()).first;
  auto& times = known->second;
  times.total += call.nanoseconds;
  times.longest = std::max(times.longest, call.nanoseconds);
  ++times.calls;
}

std::vector<FunctionTimes::Row> FunctionTimes::rows(Order order) const {
  std::vector<Row> rows(by_name_.begin(), by_name_.end());
  if (order == Order::name) return rows;
  std::ranges::stable_sort(rows, std::greater(), [order](const Row& row) {
    const auto& times = row.second;
    return std::array{times.total, times.average(), times.longest, times.calls}.at(
        static_cast<std::size_t>(order));
  });
  return rows;
}

std::string FunctionTimes::perfs_text(Order order) const {
  const auto microseconds = [](std::uint64_t nanoseconds) {
    return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
  };
  auto text = fmt::format("# {:>10} {:>10} {:>10} {:>10}   Function\n", "Total (us)", "Avg (us)",
                          "Max (us)", "Count");
  for (const auto& [name, times] : rows(order)) {
    text += fmt::format("{:>12} {:>10} {:>10} {:10}   {}\n", microseconds(times.total),
                        microseconds(times.average()), microseconds(times.longest), times.calls,
                        printable(name));
  }
  return text;
}

TableBuilder FunctionTimes::table(Order order) const {
  TableBuilder table;
  auto& totals = table.add_column("total_ns", "Total (ns)", PERFHOST_COLUMN_UNSIGNED);
  auto& averages = table.add_column("average_ns", "Average (ns)", PERFHOST_COLUMN_UNSIGNED);
  auto& longest = table.add_column("max_ns", "Max (ns)", PERFHOST_COLUMN_UNSIGNED);
  auto& calls = table.add_column("calls", "Calls", PERFHOST_COLUMN_UNSIGNED);
  auto& names = table.add_column("function", "Function");
  for (const auto& [name, times] : rows(order)) {
    totals.add_integer(times.total);
    averages.add_integer(times.average());
    longest.add_integer(times.longest);
    calls.add_integer(times.calls);
    names.add_text(name);
  }
  return table;
}

}  // namespace perfhost::ftrace
