#include "engine/query/grouping/key_cells.hpp"

#include <algorithm>
#include <numeric>

namespace perfhost::grouping {

KeyCells::KeyCells(KeySet& keys, std::size_t key, std::span<const KeyValues> rows)
    : key_(keys[key]) {
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> indexes;
  for (const auto& row : rows) {
    const std::uint64_t value = keys.value(key, row.context, row.place);
    const auto [entry, is_new] =
        indexes.try_emplace(value, static_cast<std::uint32_t>(cells_.size()));
    if (is_new) cells_.push_back({value, key_.describe(value)});
    rank_of_row_.push_back(entry->second);
  }
  put_in_order();
}

// Sorting the rows then reads one small array, and no cell.
void KeyCells::put_in_order() {
  const auto type = key_.column_type();
  const std::uint64_t sign = type == PERFHOST_COLUMN_SIGNED ? std::uint64_t{1} << 63 : 0;
  std::vector<std::uint32_t> sorted(cells_.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, [&](std::uint32_t a, std::uint32_t b) {
    if (key_.descends()) std::swap(a, b);
    return type == PERFHOST_COLUMN_TEXT ? cells_[a].text.text < cells_[b].text.text
                                        : (cells_[a].value ^ sign) < (cells_[b].value ^ sign);
  });
  std::vector<std::uint32_t> ranks(sorted.size());
  std::vector<Cell> ranked;
  ranked.reserve(sorted.size());
  for (const std::uint32_t cell : sorted) {
    ranks[cell] = static_cast<std::uint32_t>(ranked.size());
    ranked.push_back(std::move(cells_[cell]));
  }
  cells_ = std::move(ranked);
  for (auto& cell : rank_of_row_) cell = ranks[cell];
}

ColumnBuilder& KeyCells::add_column(TableBuilder& table, std::span<const std::uint32_t> rows,
                                    std::span<const std::uint64_t> samples) const {
  // The events of a group may have fields of the same name.
  auto name = key_.name();
  const auto event = key_.provider().event;
  if (event && table.find_column(name) != nullptr) name += ":" + std::to_string(*event);
  auto& column = table.add_column(name, key_.heading(), key_.column_type());
  std::vector<std::pair<std::string_view, std::string_view>> kept;
  kept.reserve(cells_.size() + 1);
  for (const auto& cell : cells_)
    kept.emplace_back(column.keep(cell.text.text), column.keep(cell.text.label));
  kept.emplace_back();
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const bool has_value = rows[index] != no_id;
    const std::size_t cell = has_value ? rank_of_row_[rows[index]] : cells_.size();
    const auto [text, label] = kept[cell];
    if (!label.empty()) column.set_borrowed_label(index, label);
    if (key_.column_type() == PERFHOST_COLUMN_TEXT) {
      column.add_borrowed_text(text);
    } else {
      column.add_integer(has_value ? cells_[cell].value * (key_.is_summed() ? samples[index] : 1)
                                   : 0);
    }
  }
  return column;
}

}  // namespace perfhost::grouping
