// Aligned columns under comment lines, as perf prints them.
#include <algorithm>
#include <perfhost/format.hpp>

#include "chains.hpp"
#include "columns.hpp"
#include "support/printable.hpp"

namespace perfhost::text {
namespace {

class TextFormat {
 public:
  static constexpr auto abilities = PERFHOST_FORMAT_CHAINS | PERFHOST_FORMAT_CAPTIONS |
                                    PERFHOST_FORMAT_SEPARATOR | PERFHOST_FORMAT_PARTS;

  explicit TextFormat(const Output& output) : output_(output), separator_(output.separator()) {}

  void write(const Table& table) {
    if (!output_.quiet()) add_caption(printable_lines(table.caption()));
    if (!table.columns().empty()) {
      add_lines(table);
      if (!table.has_more()) text_ += "\n\n";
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

  void add_lines(const Table& table) {
    Columns columns(table, separator_);
    if (table.continues_earlier()) columns.widen_to(widths_);
    widths_ = columns.widths();
    if (!output_.quiet() && !table.continues_earlier()) columns.add_headings(text_);
    const auto chains = table.chains();
    for (std::uint32_t row = 0; row < table.row_count(); ++row) {
      columns.add_row(row, text_);
      if (chains) draw_chains(*chains, table.frames_of(row), table.chain_layout(), text_);
      if (text_.size() > 1 << 16) flush();
    }
  }

  Output output_;
  std::string separator_;
  std::string text_;
  std::vector<std::size_t> widths_;  // Of the last part.
};

}  // namespace
}  // namespace perfhost::text

PERFHOST_PLUGIN(perfhost::format<perfhost::text::TextFormat>("text",
                                                             "Columns, as perf prints them"))
