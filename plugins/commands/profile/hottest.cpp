#include "hottest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/analysis.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/table_builder.hpp>

#include "heap_measures.hpp"

namespace perfhost::profiling {
namespace {

constexpr std::uint32_t row_count = 10;
constexpr std::uint32_t longest_name = 80;

// The first rows, in columns that are as wide as those rows need.
void print_top(Printer& printer, perfhost_table table, std::string_view left_out) {
  table.row_count = std::min(table.row_count, row_count);
  std::vector<perfhost_column> columns;
  for (const auto* original : std::span(table.columns, table.column_count)) {
    auto column = received(original);
    if (view(column.name) == left_out) continue;
    if (view(column.name) == "period") column.heading = borrow("Bytes");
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

std::string caption_of(const HeapMeasure& measure, std::uint64_t bytes) {
  return fmt::format("{}: {} bytes ({})\n\n", measure.title, bytes, measure.event);
}

const perfhost_column& column_named(const Table& table, std::string_view name) {
  for (const auto* column : std::span(table.get()->columns, table.get()->column_count)) {
    if (view(column->name) == name) return *column;
  }
  throw Error(fmt::format("a table lacks the column {}", name));
}

// A measure that has no samples gets no table, but "0 bytes" is an answer too.
void print_heap(Printer& printer, Recording& recording) {
  const auto* next = heap_measures.begin();
  const auto print_empty_up_to = [&](std::string_view event) {
    for (; next != heap_measures.end() && next->event != event; ++next) {
      TableBuilder empty;
      empty.caption = caption_of(*next, 0);
      printer.print(empty.build());
    }
  };
  recording.group({.keys = "dso,symbol"}, [&](const Table& whole) {
    const auto facts = whole.facts();
    if (!facts || whole.row_count() == 0) return;
    print_empty_up_to(view(column_named(*facts, "event").texts[0]));
    if (next == heap_measures.end()) return;
    const auto caption = caption_of(*next++, column_named(*facts, "period").integers[0]);
    auto table = *whole.get();
    table.caption = borrow(caption);
    print_top(printer, table, "samples");
  });
  print_empty_up_to({});
}

}  // namespace

void print_hottest(const Host& host, const std::string& path, Measure measure) {
  Printer printer(host, {});
  Recording recording(host, path, {.merges_cores = true});
  if (measure == Measure::heap) {
    print_heap(printer, recording);
  } else {
    recording.group({.keys = measure == Measure::wall_time ? "reason,dso,symbol" : "dso,symbol"},
                    [&](const Table& table) { print_top(printer, *table.get(), "period"); });
  }
  printer.finish();
}

}  // namespace perfhost::profiling
