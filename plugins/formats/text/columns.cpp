#include "columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "support/cell_text.hpp"
#include "support/printable.hpp"

namespace perfhost::text {
namespace {

constexpr std::size_t level_indent = 3;

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

// In a terminal's columns, of which a wide character takes two.
std::size_t width_of(std::string_view text) {
  if ((std::reduce(text.begin(), text.end(), 0, std::bit_or()) & 0x80) == 0) return text.size();
  // fmt pads by display width, and no text has more columns than bytes.
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

std::string_view cut(std::string_view text, std::size_t width) {
  if (text.size() <= width) return text;
  for (std::size_t start = 0, end = 1; end <= text.size(); ++end) {
    if (end != text.size() && !starts_character(text[end])) continue;
    const std::size_t more = width_of(text.substr(start, end - start));
    if (more > width) return text.substr(0, start);
    width -= more;
    start = end;
  }
  return text;
}

// The indentation of a key shows its level, so there a number stands on the left too.
bool is_left_aligned(const Column& column) {
  return column.type() == PERFHOST_COLUMN_TEXT || column.level() != 0;
}

// Nothing is quoted here, so a spreadsheet would take off a name's own quotes. Signs and digits
// alone stay as perf prints them.
bool could_run_as_formula(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of(" \""), cell.size()));
  return starts_as_formula(cell) &&
         cell.find_first_not_of("+-0123456789.:% ") != std::string_view::npos;
}

struct Heading {
  std::string text;
  std::size_t width;
  bool is_left;
};

}  // namespace

Columns::Columns(const Table& table, std::string_view separator, const Threads& threads)
    : table_(table), separator_(separator) {
  for (const auto& column : table.columns()) levels_ = std::max(levels_, column.level());
  measure(threads);
}

void Columns::measure(const Threads& threads) {
  constexpr std::size_t rows_a_part = 8192;
  const std::size_t parts = table_.row_count() / rows_a_part + 1;
  for (const auto& column : table_.columns()) {
    // One that joins its neighbour has no heading, and must bring its own gap.
    const std::size_t gap = column.joins_previous() ? 1 : 0;
    auto width = std::max<std::size_t>(column.minimum_width(),
                                       gap == 0 ? width_of(printable(column.heading())) : 0);
    const bool always_fits = column.type() == PERFHOST_COLUMN_PERCENT && width >= 8;
    threads.make_in_order<std::size_t>(
        always_fits ? 0 : parts,
        [&](std::size_t part, std::size_t& widest) {
          std::string buffer;
          const std::size_t end =
              std::min<std::size_t>((part + 1) * rows_a_part, table_.row_count());
          for (auto row = static_cast<std::uint32_t>(part * rows_a_part); row < end; ++row)
            widest = std::max(widest, gap + width_of(cell_text(column, row, buffer)));
        },
        [&](std::size_t widest) { width = std::max(width, widest); });
    // A number that was cut would be a wrong one.
    if (column.maximum_width() != 0 && column.type() == PERFHOST_COLUMN_TEXT)
      width = column.maximum_width();
    widths_.push_back(width);
  }
}

void Columns::add_headings(std::string& out) const {
  std::vector<Heading> headings;
  std::string keys;
  std::uint32_t level = 0;
  for (std::size_t index = 0; index < widths_.size(); ++index) {
    const auto& column = table_.columns()[index];
    const auto whole = printable(column.heading());
    const auto heading = cut(whole, separator_.empty() ? widths_[index] : whole.size());
    if (column.level() != 0) {
      keys.append(level == 0                ? ""
                  : level == column.level() ? "+"
                                            : " / ")
          .append(heading.substr(std::min(heading.find_first_not_of(' '), heading.size())));
      level = column.level();
    } else if (column.joins_previous() && !headings.empty()) {
      headings.back().width += widths_[index];
    } else {
      headings.push_back({std::string(heading), widths_[index], is_left_aligned(column)});
    }
  }
  if (levels_ != 0 && !headings.empty()) headings.front().width += level_indent * (levels_ - 1);
  if (levels_ != 0) headings.push_back({keys, width_of(keys), true});
  std::string dots;
  for (const auto& [text, width, is_left] : headings) {
    out += dots.empty() ? "# " : gap();
    dots.append(dots.empty() ? "# " : "  ").append(width, '.');
    if (!separator_.empty()) {
      add_separated(text, out);
      continue;
    }
    const std::string padding(width - std::min(width, width_of(text)), ' ');
    out += !is_left ? padding + text : &text == &headings.back().text ? text : text + padding;
  }
  out += separator_.empty() ? "\n" + dots + "\n#\n" : "\n";
}

void Columns::add_row(std::uint32_t row, std::string& out) const {
  std::string buffer;
  const auto& columns = table_.columns();
  const std::uint32_t depth = levels_ != 0 ? table_.depth(row) : 0;
  out.append((separator_.empty() ? 2 : 0) + (depth != 0 ? level_indent * (depth - 1) : 0), ' ');
  std::size_t last = columns.size() - 1;
  while (last != 0 && columns[last].level() != 0 && columns[last].level() != depth) --last;
  bool is_first = true;
  bool is_among_keys = false;
  for (std::size_t index = 0; index <= last; ++index) {
    const auto& column = columns[index];
    if (column.level() != 0 && column.level() != depth) continue;
    if (!std::exchange(is_first, false))
      out += !column.joins_previous() ? gap() : separator_.empty() ? "" : " ";
    if (column.level() != 0 && !std::exchange(is_among_keys, true) && separator_.empty())
      out.append(level_indent * (levels_ - 1), ' ');
    const auto colour = has_colour_ ? colour_of(column, row) : "";
    if (!colour.empty()) out += colour;
    add_cell(index, cell_text(column, row, buffer), index == last, out);
    if (!colour.empty()) out += "\033[m";
  }
  out += '\n';
}

// As in perf, a large share is red, and one that is not small is green.
std::string_view Columns::colour_of(const Column& column, std::uint32_t row) {
  return column.visit(row, []<typename Value>(Value value) -> std::string_view {
    if constexpr (std::is_same_v<Value, Percent>) {
      if (value.value >= 5) return "\033[31m";
      if (value.value > 0.5) return "\033[32m";
    }
    return {};
  });
}

void Columns::add_cell(std::size_t column, std::string_view cell, bool is_last,
                       std::string& out) const {
  const bool is_text = table_.columns()[column].type() == PERFHOST_COLUMN_TEXT;
  if (!separator_.empty()) {
    if (is_text && could_run_as_formula(cell)) out += '\'';
    return add_separated(cell, out);
  }
  if (is_text && table_.columns()[column].maximum_width() != 0) cell = cut(cell, widths_[column]);
  const std::size_t padding = widths_[column] - std::min(widths_[column], width_of(cell));
  const bool is_left = is_left_aligned(table_.columns()[column]);
  if (!is_left) out.append(padding, ' ');
  out += cell;
  if (is_left && !is_last) out.append(padding, ' ');
}

// As in perf, a separator inside a cell becomes a dot.
void Columns::add_separated(std::string_view cell, std::string& out) const {
  cell.remove_prefix(std::min(cell.find_first_not_of(' '), cell.size()));
  for (auto at = cell.find(separator_); at != std::string_view::npos; at = cell.find(separator_)) {
    out.append(cell.substr(0, at)).append(".");
    cell.remove_prefix(at + separator_.size());
  }
  out += cell;
}

}  // namespace perfhost::text
