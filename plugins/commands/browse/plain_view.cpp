#include "plain_view.hpp"

#include <algorithm>

#include "frontend/terminal/dialogs.hpp"
#include "support/cell_text.hpp"

namespace perfhost::terminal {

PlainView::PlainView(const Table& table)
    : caption_(printable_lines(table.caption())), rows_(table.row_count()) {
  caption_.resize(caption_.find_last_not_of('\n') + 1);
  for (const auto& column : table.columns()) add_column(column);
  if (const auto chains = table.chains()) add_chains(table, *chains);
  lay_out();
}

void PlainView::add_column(const Column& column) {
  std::vector<std::string> cells;
  int width = width_of(column.heading());
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    std::string buffer;
    width = std::max(width, width_of(cells.emplace_back(text::cell_text(column, row, buffer))));
    column.visit(row, [&]<typename Value>(const Value& value) {
      if constexpr (std::is_same_v<Value, Percent>) rows_[row].style = style_of_share(value.value);
    });
  }
  const auto align = column.type() == PERFHOST_COLUMN_TEXT ? fit : pad_left;
  heading_ += align(column.heading(), width) + "  ";
  for (std::size_t row = 0; row < rows_.size(); ++row)
    rows_[row].text += align(cells[row], width) + "  ";
}

void PlainView::add_chains(const Table& table, const Table& chains) {
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    const auto [begin, end] = table.frames_of(row);
    std::vector<int> indents;  // Of the frames below each.
    for (std::uint32_t frame = begin; frame < end; ++frame) {
      const std::uint32_t parent = chains.parent(frame);
      const int indent = parent == PERFHOST_NO_ROW ? 6 : indents.at(parent - begin);
      const bool branches = !chains.continues_parent(frame);
      std::string buffer;
      auto line = blanks(indent);
      if (branches) line.append(text::cell_text(chains.columns().at(1), frame, buffer)).append(" ");
      rows_[row].frames.push_back(line + printable(chains.columns().at(0).text(frame)));
      indents.push_back(indent + (branches ? 3 : 0));
    }
  }
}

void PlainView::lay_out() {
  const auto selected = selected_row();
  places_.clear();
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    if (row == selected) scroller_.move_to(places_.size());
    places_.push_back({row, std::nullopt});
    for (std::size_t frame = 0; rows_[row].is_open && frame < rows_[row].frames.size(); ++frame)
      places_.push_back({row, frame});
  }
}

std::optional<std::uint32_t> PlainView::selected_row() const {
  if (places_.empty()) return std::nullopt;
  return places_[std::min(scroller_.cursor(), places_.size() - 1)].row;
}

bool PlainView::has_chains() const {
  return std::ranges::any_of(rows_, [](const Row& row) { return !row.frames.empty(); });
}

void PlainView::toggle_chains() {
  if (const auto row = selected_row()) rows_[*row].is_open = !rows_[*row].is_open;
  lay_out();
}

void PlainView::show_all_chains(bool shows) {
  for (auto& row : rows_) row.is_open = shows;
  lay_out();
}

Line PlainView::line_at(const Place& place) const {
  const auto& row = rows_[place.row];
  if (place.frame) return {{row.frames[*place.frame]}};
  return {{row.frames.empty() ? "  " : row.is_open ? "- " : "+ "}, {row.text, row.style}};
}

void PlainView::draw(Terminal& terminal, Area area) {
  for (const auto& line : wrap(caption_, std::max(area.width - 2, 20))) {
    if (area.height <= 3) break;
    terminal.draw(area, {{"  " + text_of(line), Style::accent}});
    area = area.from_row(1);
  }
  terminal.draw(area, {{heading_, Style::heading}}, Style::heading, scroller_.skipped_columns());
  scroller_.draw(terminal, area.from_row(1), places_.size(),
                 [this](std::size_t line) { return line_at(places_[line]); });
}

}  // namespace perfhost::terminal
