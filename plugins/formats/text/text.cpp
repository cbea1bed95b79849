// Aligned columns under comment lines, as perf prints them.
#include <algorithm>
#include <perfhost/format.hpp>
#include <perfhost/threads.hpp>

#include "chains.hpp"
#include "columns.hpp"
#include "support/printable.hpp"

namespace perfhost::text {
namespace {

// The first row of each part of about a thousand lines, and then the end.
std::vector<std::uint32_t> cut_into_parts(const Table& table) {
  const bool has_chains = table.chains().has_value();
  std::vector<std::uint32_t> starts{0};
  for (std::uint32_t row = 0, lines = 0; row < table.row_count(); ++row) {
    if (lines >= 1024) {
      starts.push_back(row);
      lines = 0;
    }
    lines += has_chains ? table.frames_of(row).end - table.frames_of(row).begin + 1 : 1;
  }
  starts.push_back(table.row_count());
  return starts;
}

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
    Columns columns(table, separator_, Threads(output_.host()));
    if (output_.wants_colour()) columns.use_colour();
    if (table.continues_earlier()) columns.widen_to(widths_);
    widths_ = columns.widths();
    if (!output_.quiet() && !table.continues_earlier()) columns.add_headings(text_);
    const auto chains = table.chains();
    const auto starts = cut_into_parts(table);
    flush();
    Threads(output_.host())
        .make_in_order<std::string>(
            starts.size() - 1,
            [&](std::size_t part, std::string& text) {
              text.clear();
              for (std::uint32_t row = starts[part]; row < starts[part + 1]; ++row) {
                columns.add_row(row, text);
                if (chains) draw_chains(*chains, table.frames_of(row), table.chain_layout(), text);
              }
            },
            [this](const std::string& text) { output_.write(text); });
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
