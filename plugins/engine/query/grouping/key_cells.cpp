#include "engine/query/grouping/key_cells.hpp"

#include <endian.h>

#include <algorithm>
#include <array>

#include "engine/base/parallel_sort.hpp"

namespace perfhost::grouping {

namespace {

constexpr std::size_t cells_a_page = 1024;

}  // namespace

KeyCells::KeyCells(KeySet& keys, std::size_t key, std::span<const KeyValues> rows,
                   Executor& executor)
    : key_(keys[key]) {
  std::vector<std::uint64_t> values(rows.size());
  executor.for_each_range(rows.size(), 1 << 14, [&](std::size_t row, std::size_t end) {
    for (; row < end; ++row) values[row] = keys.value(key, rows[row].context, rows[row].place);
  });
  Tuples numbers;
  rank_of_row_.reserve(rows.size());
  for (const std::uint64_t value : values) {
    rank_of_row_.push_back(numbers.extend(Tuples::empty, value) - 1);
    if (rank_of_row_.back() == cells_.size()) cells_.push_back({value});
  }
  pages_.resize((cells_.size() + cells_a_page - 1) / cells_a_page);
  if (key_.is_concurrent()) {
    executor.for_each_index(pages_.size(), [this](std::size_t page) { describe_page(page); });
  } else {
    for (std::size_t page = 0; page < pages_.size(); ++page) describe_page(page);
  }
  put_in_order(executor);
}

void KeyCells::describe_page(std::size_t page) {
  const auto rest = std::span(cells_).subspan(page * cells_a_page);
  const auto size_of = [](std::string_view text) {
    return static_cast<std::uint32_t>(text.size());
  };
  std::string texts;
  for (auto& cell : rest.first(std::min(rest.size(), cells_a_page))) {
    const auto [text, label] = key_.describe(cell.value);
    const auto ending = key_.ending_of(cell.value, text);
    cell = {cell.value, static_cast<std::uint32_t>(page), size_of(texts),
            size_of(text) + size_of(ending), label.empty() ? 0 : size_of(label) + size_of(ending)};
    texts.append(text).append(ending);
    if (!label.empty()) texts.append(label).append(ending);
  }
  pages_[page].assign(texts);
}

// Sorting the rows then reads one small array, and no cell.
void KeyCells::put_in_order(Executor& executor) {
  struct Entry {
    std::array<std::uint64_t, 3> start;  // Of its text, which mostly decides. Or its number.
    std::uint32_t cell;
  };
  const auto text_of = [this](std::uint32_t cell) {
    return std::string_view(pages_[cells_[cell].page])
        .substr(cells_[cell].start, cells_[cell].text_size);
  };
  const bool is_text = key_.column_type() == PERFHOST_COLUMN_TEXT;
  const std::uint64_t sign =
      key_.column_type() == PERFHOST_COLUMN_SIGNED ? std::uint64_t{1} << 63 : 0;
  std::vector<Entry> sorted(cells_.size());
  for (std::uint32_t cell = 0; auto& entry : sorted) {
    entry = {{is_text ? 0 : cells_[cell].value ^ sign}, cell};
    if (is_text) {
      text_of(cell).copy(reinterpret_cast<char*>(entry.start.data()), sizeof(entry.start));
      for (auto& word : entry.start) word = be64toh(word);
    }
    ++cell;
  }
  const auto is_lower = [&](const Entry& a, const Entry& b) {
    const auto order = a.start <=> b.start;
    return std::is_eq(order) && is_text ? text_of(a.cell) < text_of(b.cell) : std::is_lt(order);
  };
  sort_in_parallel(executor, sorted,
                   [&, descends = key_.descends()](const Entry& a, const Entry& b) {
                     return descends ? is_lower(b, a) : is_lower(a, b);
                   });
  std::vector<std::uint32_t> ranks(sorted.size());
  std::vector<Cell> ranked;
  ranked.reserve(sorted.size());
  for (const auto& entry : sorted) {
    ranks[entry.cell] = static_cast<std::uint32_t>(ranked.size());
    ranked.push_back(cells_[entry.cell]);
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
  std::vector<std::string_view> kept;
  kept.reserve(pages_.size());
  for (const auto& page : pages_) kept.push_back(column.keep(page));
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto cell = rows[index] != no_id ? cells_[rank_of_row_[rows[index]]] : Cell{0};
    const auto texts = rows[index] != no_id ? kept[cell.page].substr(cell.start) : "";
    if (cell.label_size != 0)
      column.set_borrowed_label(index, texts.substr(cell.text_size, cell.label_size));
    if (key_.column_type() == PERFHOST_COLUMN_TEXT) {
      column.add_borrowed_text(texts.substr(0, cell.text_size));
    } else {
      column.add_integer(cell.value * (key_.is_summed() ? samples[index] : 1));
    }
  }
  return column;
}

}  // namespace perfhost::grouping
