#pragma once

#include <functional>
#include <perfhost/table_builder.hpp>
#include <span>

namespace perfhost {

// Makes a table of rows that a command has worked out. Each column is a function of a row.
template <typename Row>
class RowTable : public TableBuilder {
 public:
  // `kind` tells this table from the others of one output.
  RowTable(std::string_view kind, std::span<const Row> rows) : rows_(rows) {
    facts = std::make_unique<TableBuilder>();
    facts->add_column("table", "Table").add_text(kind);
  }

  // The type of the function's result is the column's.
  ColumnBuilder& column(std::string name, std::string heading, const auto& value_of) {
    using Value = std::decay_t<std::invoke_result_t<decltype(value_of), const Row&>>;
    auto& added = add_column(std::move(name), std::move(heading), type_of<Value>());
    for (const auto& row : rows_) add_cell(added, std::invoke(value_of, row));
    return added;
  }

  // People see the label of a value, and programs the value.
  void column(std::string name, std::string heading, const auto& value_of, const auto& label_of) {
    auto& added = column(std::move(name), std::move(heading), value_of);
    for (std::size_t row = 0; row < rows_.size(); ++row)
      added.set_borrowed_label(row, added.keep(label_of(std::invoke(value_of, rows_[row]))));
  }

 private:
  template <typename Value>
  static constexpr std::uint32_t type_of() {
    if (std::is_same_v<Value, Percent>) return PERFHOST_COLUMN_PERCENT;
    if (std::is_floating_point_v<Value>) return PERFHOST_COLUMN_REAL;
    if (!std::is_integral_v<Value>) return PERFHOST_COLUMN_TEXT;
    return std::is_signed_v<Value> ? PERFHOST_COLUMN_SIGNED : PERFHOST_COLUMN_UNSIGNED;
  }

  static void add_cell(ColumnBuilder& to, Percent percent) { to.add_percent(percent.value); }
  static void add_cell(ColumnBuilder& to, double real) { to.add_real(real); }
  static void add_cell(ColumnBuilder& to, std::string_view text) { to.add_text(text); }
  static void add_cell(ColumnBuilder& to, std::integral auto number) {
    to.add_integer(static_cast<std::uint64_t>(number));
  }

  std::span<const Row> rows_;
};

// 0 of nothing.
inline Percent share_of(std::uint64_t part, std::uint64_t whole) {
  return {whole != 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0};
}

}  // namespace perfhost
