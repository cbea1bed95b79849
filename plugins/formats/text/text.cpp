// Aligned columns under comment lines, as perf prints them.
#include <algorithm>
#include <perfhost/format.hpp>

#include "cell_text.hpp"
#include "chains.hpp"

namespace perfhost::text {
namespace {

// In characters: the later bytes of a UTF-8 sequence take no room.
std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

class TextFormat {
 public:
  static constexpr auto abilities =
      PERFHOST_FORMAT_CHAINS | PERFHOST_FORMAT_CAPTIONS | PERFHOST_FORMAT_SEPARATOR;

  explicit TextFormat(const Output& output) : output_(output), separator_(output.separator()) {}

  void write(const Table& table) {
    if (!output_.quiet()) add_caption(table.caption());
    if (!table.columns().empty()) {
      measure(table);
      if (!output_.quiet()) add_headings(table);
      add_rows(table);
      text_ += "\n\n";
    }
    flush();
  }

 private:
  void flush() {
    output_.write(text_);
    text_.clear();
  }

  void add_caption(std::string_view caption) {
    while (!caption.empty()) {
      const auto line = caption.substr(0, caption.find('\n'));
      text_.append(line.empty() ? "#" : "# ").append(line).append("\n");
      caption.remove_prefix(std::min(caption.size(), line.size() + 1));
    }
  }

  void measure(const Table& table) {
    widths_.clear();
    for (const auto& column : table.columns()) {
      auto width = std::max<std::size_t>(column.minimum_width(), width_of(column.heading()));
      const bool always_fits = column.type() == PERFHOST_COLUMN_PERCENT && width >= 8;
      for (std::uint32_t row = 0; !always_fits && row < table.row_count(); ++row) {
        width = std::max(width, width_of(cell_text(column, row, buffer_)));
      }
      widths_.push_back(width);
    }
  }

  void add_headings(const Table& table) {
    add_line(table, "# ", [&](std::size_t index) { return table.columns()[index].heading(); });
    if (!separator_.empty()) return;
    add_line(table, "# ", [&](std::size_t index) -> std::string_view {
      return buffer_.assign(widths_[index], '.');
    });
    text_ += "#\n";
  }

  void add_rows(const Table& table) {
    const auto chains = table.chains();
    for (std::uint32_t row = 0; row < table.row_count(); ++row) {
      add_line(table, separator_.empty() ? "  " : "",
               [&](std::size_t index) { return cell_text(table.columns()[index], row, buffer_); });
      if (chains) draw_chains(*chains, table.frames_of(row), table.chain_layout(), text_);
      if (text_.size() > 1 << 16) flush();
    }
  }

  void add_line(const Table& table, std::string_view start, auto text_of_column) {
    text_ += start;
    for (std::size_t index = 0; index < widths_.size(); ++index) {
      if (index != 0) text_ += separator_.empty() ? "  " : separator_;
      const std::string_view cell = text_of_column(index);
      if (!separator_.empty()) {
        add_separated(cell);
        continue;
      }
      const bool is_text = table.columns()[index].type() == PERFHOST_COLUMN_TEXT;
      const std::size_t padding = widths_[index] - std::min(widths_[index], width_of(cell));
      if (!is_text) text_.append(padding, ' ');
      text_ += cell;
      if (is_text && index + 1 != widths_.size()) text_.append(padding, ' ');
    }
    text_ += '\n';
  }

  // As in perf, a separator inside a cell becomes a dot.
  void add_separated(std::string_view cell) {
    cell.remove_prefix(std::min(cell.find_first_not_of(' '), cell.size()));
    for (auto at = cell.find(separator_); at != std::string_view::npos;
         at = cell.find(separator_)) {
      text_.append(cell.substr(0, at)).append(".");
      cell.remove_prefix(at + separator_.size());
    }
    text_ += cell;
  }

  Output output_;
  std::string separator_;
  std::vector<std::size_t> widths_;
  std::string text_;
  std::string buffer_;
};

}  // namespace
}  // namespace perfhost::text

PERFHOST_PLUGIN(perfhost::format<perfhost::text::TextFormat>("text",
                                                             "Columns, as perf prints them"))
