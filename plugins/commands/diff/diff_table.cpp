#include "diff_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "totals.hpp"

namespace perfhost::diff {
namespace {

using Kind = Method::Kind;

bool has_samples(const Weight& weight) { return weight.samples != 0; }

void add_labelled(ColumnBuilder& column, double value, const std::string& label) {
  column.set_borrowed_label(column.size(), column.keep(label));
  column.add_real(value);
}

}  // namespace

DiffTable::DiffTable(const Comparison& comparison, const DiffStyle& style)
    : comparison_(comparison), style_(style) {
  for (const auto& row : comparison.rows) {
    const auto& weights = row.second;
    const bool is_matched = has_samples(weights.front()) &&
                            std::any_of(weights.begin() + 1, weights.end(), has_samples);
    if (is_matched || !style.needs_match) rows_.push_back(&row);
  }
  std::ranges::stable_sort(rows_, std::greater(), [this](const Row* row) {
    return std::pair(rank_of(*row), row->second.front().period);
  });
}

Change DiffTable::change_of(const Row& row, std::size_t file) const {
  return Change::of(comparison_, row.second, file);
}

double DiffTable::rank_of(const Row& row) const {
  if (style_.order == 0) return 0;
  const double value = change_of(row, style_.order).value(style_.method);
  if (std::isnan(value)) return -HUGE_VAL;
  return style_.method.kind == Kind::absolute_delta ? std::abs(value) : value;
}

ColumnBuilder& DiffTable::add_column(TableBuilder& table, std::size_t file, std::string name,
                                     std::string heading, std::uint32_t type,
                                     std::uint32_t width) const {
  if (comparison_.wholes.size() > 2) {
    if (file != 0) name += fmt::format("_{}", file);
    heading += fmt::format("/{}", file);
  }
  return table.add_column(std::move(name), std::move(heading), type, width);
}

TableBuilder DiffTable::make(const std::vector<std::string>& paths) const {
  TableBuilder table;
  table.caption = fmt::format("Event '{}'\n\n", comparison_.event);
  if (paths.size() > 2) {
    table.caption += "Data files:\n";
    for (std::size_t file = 0; file < paths.size(); ++file) {
      table.caption +=
          fmt::format(" [{}] {}{}\n", file, paths[file], file == 0 ? " (Baseline)" : "");
    }
    table.caption += '\n';
  }
  table.facts = std::make_unique<TableBuilder>();
  table.facts->add_column("event", "Event").add_text(comparison_.event);
  add_totals(comparison_, table);
  auto& baseline = add_column(table, 0, "baseline", "Baseline", PERFHOST_COLUMN_PERCENT, 8);
  for (const auto* row : rows_) {
    baseline.add_percent(has_samples(row->second.front()) ? change_of(*row, 0).before.percent()
                                                          : NAN);
  }
  for (std::size_t file = 0; file < paths.size(); ++file) {
    if (file != 0) add_change(table, file);
    if (style_.shows_periods) add_periods(table, file);
  }
  add_keys(table);
  return table;
}

void DiffTable::add_change(TableBuilder& table, std::size_t file) const {
  const auto& method = style_.method;
  auto& values = method.is_delta() ? add_column(table, file, "delta",
                                                method.kind == Kind::delta ? "Delta" : "Delta Abs",
                                                PERFHOST_COLUMN_PERCENT, 7)
                 : method.kind == Kind::ratio
                     ? add_column(table, file, "ratio", "Ratio", PERFHOST_COLUMN_REAL, 14)
                     : add_column(table, file, "wdiff", "Weighted diff", PERFHOST_COLUMN_REAL, 14);
  for (const auto* row : rows_) {
    const double value = change_of(*row, file).value(method);
    add_labelled(values, value,
                 std::isnan(value) ? "N/A"
                 : method.is_delta()
                     ? fmt::format("{:+.2f}%", value)
                     : fmt::format("{:.{}f}", value, method.kind == Kind::ratio ? 6 : 0));
  }
  if (style_.shows_noise) add_noise(table, file);
  if (!style_.shows_formulas) return;
  auto& formulas = add_column(table, file, "formula", "Formula", PERFHOST_COLUMN_TEXT);
  for (const auto* row : rows_) formulas.add_text(change_of(*row, file).formula(method));
}

void DiffTable::add_noise(TableBuilder& table, std::size_t file) const {
  auto& errors = add_column(table, file, "noise", "Noise", PERFHOST_COLUMN_PERCENT);
  auto& marks = add_column(table, file, "within_noise", "Within", PERFHOST_COLUMN_TEXT);
  for (const auto* row : rows_) {
    const auto change = change_of(*row, file);
    add_labelled(errors, change.noise(),
                 std::isnan(change.noise()) ? "N/A" : fmt::format("+-{:.2f}%", change.noise()));
    marks.set_borrowed_label(marks.size(), change.is_within_noise() ? "~" : " ");
    marks.add_borrowed_text(change.is_within_noise() ? "yes" : "no");
  }
}

void DiffTable::add_periods(TableBuilder& table, std::size_t file) const {
  auto& periods = add_column(table, file, file == 0 ? "baseline_period" : "period",
                             file == 0 ? "Base period" : "Period", PERFHOST_COLUMN_UNSIGNED, 14);
  for (const auto* row : rows_) periods.add_integer(row->second[file].period);
}

void DiffTable::add_keys(TableBuilder& table) const {
  for (std::size_t key = 0; key < comparison_.keys.size(); ++key) {
    const auto& [name, heading, type] = comparison_.keys[key];
    auto& column = table.add_column(name, heading, type);
    for (const auto* row : rows_) {
      const auto& cell = row->first[key];
      column.set_borrowed_label(column.size(), cell.label);
      type == PERFHOST_COLUMN_TEXT ? column.add_borrowed_text(cell.text)
                                   : column.add_integer(cell.number);
    }
  }
}

}  // namespace perfhost::diff
