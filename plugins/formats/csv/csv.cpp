// RFC 4180 cells under one header. The rows of several tables follow each other, told apart by
// leading columns such as the event.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <perfhost/format.hpp>

#include "support/printable.hpp"

namespace {

class CsvFormat {
 public:
  static constexpr auto abilities = PERFHOST_FORMAT_SEPARATOR | PERFHOST_FORMAT_PARTS;

  explicit CsvFormat(const perfhost::Output& output)
      : output_(output), separator_(output.separator().empty() ? "," : output.separator()) {}

  void write(const perfhost::Table& table) {
    if (!table.continues_earlier()) start(table);
    for (std::uint32_t row = 0; row < table.row_count(); ++row) {
      auto cells = leading_cells_;
      const std::uint32_t depth = table.depth(row);
      if (is_tree_) cells.push_back(encode(depth));
      for (const auto& column : table.columns()) {
        cells.push_back(column.level() > depth ? "" : column.visit(row, [&](auto value) {
          return encode(value);
        }));
      }
      write_line(cells);
    }
  }

 private:
  void start(const perfhost::Table& table) {
    std::vector<std::string> names;
    leading_cells_.clear();
    if (const auto facts = table.facts()) {
      for (const auto& fact : facts->columns()) {
        if (fact.type() != PERFHOST_COLUMN_TEXT) continue;
        names.push_back(encode(fact.name()));
        leading_cells_.push_back(encode(fact.text(0)));
      }
    }
    // A hierarchy without rows keeps its header.
    is_tree_ = table.is_tree() || std::ranges::any_of(table.columns(), &perfhost::Column::level);
    if (is_tree_) names.emplace_back("level");
    for (const auto& column : table.columns()) names.push_back(encode(column.name()));
    if (names != header_) write_line(header_ = names);
  }

  static std::string encode(std::integral auto number) { return fmt::to_string(number); }
  static std::string encode(double real) { return std::isnan(real) ? "" : fmt::to_string(real); }
  static std::string encode(perfhost::Percent percent) {
    return std::isnan(percent.value) ? "" : fmt::format("{:.4f}", percent.value);
  }

  std::string encode(std::string_view text) const {
    std::string cell = perfhost::starts_as_formula(text) ? "'" : "";
    for (const char letter : perfhost::printable_lines(text))
      cell.append(letter == '"' ? 2 : 1, letter);
    const bool needs_quotes = cell.find_first_of("\",;\t\n") != std::string::npos ||
                              cell.find(separator_) != std::string::npos;
    return needs_quotes ? '"' + cell + '"' : cell;
  }

  void write_line(const std::vector<std::string>& cells) const {
    output_.write(fmt::format("{}\n", fmt::join(cells, separator_)));
  }

  perfhost::Output output_;
  std::string separator_;
  std::vector<std::string> header_;
  std::vector<std::string> leading_cells_;
  bool is_tree_ = false;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::format<CsvFormat>("csv", "Comma-separated values"))
