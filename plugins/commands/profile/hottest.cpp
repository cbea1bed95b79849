#include "hottest.hpp"

#include <algorithm>
#include <perfhost/analysis.hpp>
#include <perfhost/printer.hpp>

namespace perfhost::profiling {
namespace {

constexpr std::uint32_t row_count = 10;
constexpr std::uint32_t longest_name = 80;

// The first rows, in columns that are as wide as those rows need.
void print_top(Printer& printer, perfhost_table table) {
  table.row_count = std::min(table.row_count, row_count);
  std::vector<perfhost_column> columns;
  for (const auto* original : std::span(table.columns, table.column_count)) {
    auto column = received(original);
    if (view(column.name) == "period") continue;
    if (column.type == PERFHOST_COLUMN_TEXT) {
      const auto is_long = [](perfhost_string text) { return text.length > longest_name; };
      column.minimum_width = 0;
      column.maximum_width =
          std::any_of(column.texts, column.texts + table.row_count, is_long) ? longest_name : 0;
    }
    columns.push_back(column);
  }
  std::vector<const perfhost_column*> pointers(columns.size());
  std::ranges::transform(columns, pointers.begin(), [](const auto& column) { return &column; });
  table.columns = pointers.data();
  table.column_count = static_cast<std::uint32_t>(pointers.size());
  printer.print(Table(&table));
}

}  // namespace

void print_hottest(const Host& host, const std::string& path) {
  Printer printer(host, {});
  Recording(host, path, {.merges_cores = true})
      .group({.keys = "dso,symbol"}, [&](const Table& table) { print_top(printer, *table.get()); });
  printer.finish();
}

}  // namespace perfhost::profiling
