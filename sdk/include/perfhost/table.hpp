// Reads a perfhost_table. table.h says what each part means.
#pragma once

#include <perfhost/table.h>

#include <optional>
#include <perfhost/plugin.hpp>
#include <span>
#include <vector>

namespace perfhost {

struct Percent {
  double value;
};

class Column {
 public:
  explicit Column(const perfhost_column* column) : column_(received(column)) {}

  std::uint32_t type() const { return column_.type; }
  std::string_view name() const { return view(column_.name); }
  std::string_view heading() const { return view(column_.heading); }
  std::uint32_t minimum_width() const { return column_.minimum_width; }
  std::uint32_t maximum_width() const { return column_.maximum_width; }
  std::uint32_t level() const { return column_.level; }
  bool joins_previous() const { return column_.joins_previous != 0; }

  // Empty where the value itself is what people should see.
  std::string_view label(std::uint32_t row) const {
    return column_.labels != nullptr ? view(column_.labels[row]) : std::string_view();
  }

  // Calls the visitor with a std::string_view, std::uint64_t, std::int64_t, Percent or double.
  auto visit(std::uint32_t row, auto&& visitor) const {
    switch (column_.type) {
      case PERFHOST_COLUMN_UNSIGNED:
        return visitor(column_.integers[row]);
      case PERFHOST_COLUMN_SIGNED:
        return visitor(static_cast<std::int64_t>(column_.integers[row]));
      case PERFHOST_COLUMN_PERCENT:
        return visitor(Percent{column_.reals[row]});
      case PERFHOST_COLUMN_REAL:
        return visitor(column_.reals[row]);
      default:
        return visitor(text(row));
    }
  }

  // Empty in a column of numbers.
  std::string_view text(std::uint32_t row) const {
    return column_.texts != nullptr ? view(column_.texts[row]) : std::string_view();
  }

 private:
  perfhost_column column_;
};

struct RowRange {
  std::uint32_t begin;
  std::uint32_t end;
};

class Table {
 public:
  explicit Table(const perfhost_table* table) : table_(received(table)) {
    for (const auto* column : std::span(table_.columns, table_.column_count)) {
      columns_.emplace_back(column);
    }
  }

  const perfhost_table* get() const { return &table_; }
  std::uint32_t row_count() const { return table_.row_count; }
  const std::vector<Column>& columns() const { return columns_; }
  std::string_view caption() const { return view(table_.caption); }
  std::optional<Table> facts() const { return optional(table_.facts); }

  bool is_tree() const { return table_.parents != nullptr; }
  bool continues_earlier() const { return table_.continues_earlier != 0; }
  bool has_more() const { return table_.has_more != 0; }
  // From 1.
  std::uint32_t depth(std::uint32_t row) const {
    std::uint32_t count = 0;
    for (; row != PERFHOST_NO_ROW; row = parent(row)) ++count;
    return count;
  }
  std::uint32_t parent(std::uint32_t row) const {
    return table_.parents != nullptr ? table_.parents[row] : PERFHOST_NO_ROW;
  }

  std::optional<Table> chains() const { return optional(table_.chains); }
  std::uint32_t chain_layout() const { return table_.chain_layout; }
  RowRange frames_of(std::uint32_t row) const {
    return {table_.chain_offsets[row], table_.chain_offsets[row + 1]};
  }
  bool continues_parent(std::uint32_t frame) const {
    return table_.continues_parent != nullptr && table_.continues_parent[frame] != 0;
  }

 private:
  static std::optional<Table> optional(const perfhost_table* table) {
    return table != nullptr ? std::optional(Table(table)) : std::nullopt;
  }

  perfhost_table table_;
  std::vector<Column> columns_;
};

}  // namespace perfhost
