#include "frontend/terminal/table_lines.hpp"

#include <algorithm>
#include <numeric>

#include "frontend/terminal/short_names.hpp"

namespace perfhost::terminal {
namespace {

using browsing::Folding;

constexpr int indent = 3;
constexpr int gap = 2;
constexpr int narrowest_text = 12;

bool is_text(const Column& column) { return column.type() == PERFHOST_COLUMN_TEXT; }

// A column for another event of a group would repeat the measure's name.
std::string_view heading_of(const Column& column) {
  const auto heading = column.heading();
  return column.joins_previous() ? heading.substr(heading.find(' ') + 1) : heading;
}

}  // namespace

void TableLines::measure() {
  const auto& sheet = folding_.sheet();
  natural_widths_.clear();
  levels_ = 0;
  for (const auto& column : sheet.table().columns()) {
    const bool is_share = column.type() == PERFHOST_COLUMN_PERCENT;
    int width = std::max(width_of(heading_of(column)), is_share ? width_of("100.00%") : 0);
    for (std::uint32_t row = 0; !is_share && row < sheet.table().row_count(); ++row)
      width = std::max(width, width_of(sheet.cell(row, column)));
    const auto fixed = static_cast<int>(column.maximum_width());
    natural_widths_.push_back(fixed != 0 && is_text(column) ? fixed : std::max(width, fixed));
    levels_ = std::max(levels_, column.level());
  }
}

void TableLines::fit_into(int width) {
  const auto& columns = folding_.sheet().table().columns();
  width_ = width;
  widths_ = natural_widths_;
  if (widths_.empty() || levels_ != 0) return;
  const int last = std::min(widths_.back(), width * 2 / 5);
  int excess = std::accumulate(widths_.begin(), widths_.end() - 1, last - width) +
               gap * static_cast<int>(widths_.size());
  for (; excess > 0; --excess) {
    int* widest = nullptr;
    for (std::size_t index = 0; index + 1 < columns.size(); ++index) {
      const bool is_free = is_text(columns[index]) && columns[index].maximum_width() == 0;
      if (is_free && widths_[index] > (widest != nullptr ? *widest : narrowest_text))
        widest = &widths_[index];
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

std::string TableLines::in_room(std::string_view text, int room) const {
  return has_whole_names_ || width_of(text) <= room ? std::string(text)
                                                    : without_template_arguments(text);
}

std::string TableLines::in_column(std::string_view text, std::size_t index) const {
  const auto& columns = folding_.sheet().table().columns();
  const auto& column = columns[index];
  if (!is_text(column) && column.level() == 0) return pad_left(text, widths_[index]);
  const bool is_last = index + 1 == columns.size() || columns[index + 1].level() > column.level();
  if (!is_last || column.maximum_width() != 0)
    return fit(in_room(text, widths_[index]), widths_[index]);
  // In a hierarchy, indentation shows the level and nothing else.
  if (levels_ != 0) text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::string(text);
}

Line TableLines::heading() const {
  const auto& columns = folding_.sheet().table().columns();
  std::string text;
  std::uint32_t level = 0;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::uint32_t before = std::exchange(level, columns[index].level());
    text += before != 0 && before != level ? " / " : blanks(gap);
    text += in_column(heading_of(columns[index]), index);
  }
  return {{text, Style::heading}};
}

std::string TableLines::sign_of(const Folding::Line& line) const {
  if (!folding_.sheet().node(line.node).can_open()) return "  ";
  return folding_.is_open(line) ? "- " : "+ ";
}

Line TableLines::line(std::size_t index) const {
  const auto& found = folding_.lines()[index];
  return folding_.sheet().node(found.node).is_frame ? frame_line(found) : row_line(found);
}

Line TableLines::row_line(const Folding::Line& line) const {
  const auto& sheet = folding_.sheet();
  const auto& columns = sheet.table().columns();
  Line spans = {{blanks(indent * static_cast<int>(line.depth)) + sign_of(line)}};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const auto& column = columns[index];
    if (column.level() != 0 && column.level() != line.depth + 1) continue;
    if (spans.size() > 1) spans.push_back({blanks(gap)});
    spans.push_back({in_column(sheet.cell(line.node, column), index),
                     style_of_share(browsing::percent_in(column, line.node))});
  }
  auto& last = spans.back().text;
  last = in_room(last, width_ - width_of(spans) + width_of(last));
  return spans;
}

Line TableLines::frame_line(const Folding::Line& line) const {
  const auto& node = folding_.sheet().node(line.node);
  Line spans = {{blanks(indent * static_cast<int>(line.depth)) + sign_of(line)}};
  if (!node.continues_parent) spans.push_back({node.value + " ", style_of_share(node.percent)});
  spans.push_back({in_room(node.text, width_ - width_of(spans))});
  if (shows_files_ && node.symbol != no_id) {
    if (const auto file = folding_.sheet().subjects_of(line.node).file)
      spans.push_back({"  " + file->name, Style::faint});
  }
  return spans;
}

}  // namespace perfhost::terminal
