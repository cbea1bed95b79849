// A format:  perfhost --plugin ./markdown.so report --format markdown
#include <cctype>
#include <cmath>
#include <iomanip>
#include <perfhost/format.hpp>
#include <sstream>

namespace {

// Names are full of characters that Markdown would act on.
std::string cell(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::ispunct(static_cast<unsigned char>(letter)) != 0) escaped += '\\';
    escaped += letter == '\n' ? ' ' : letter;
  }
  return escaped;
}

std::string cell(double real, std::string_view suffix = "") {
  std::ostringstream text;
  if (!std::isnan(real)) text << std::fixed << std::setprecision(2) << real << suffix;
  return text.str();
}

std::string cell(perfhost::Percent percent) { return cell(percent.value, "%"); }

std::string cell(std::integral auto number) { return std::to_string(number); }

class Markdown {
 public:
  explicit Markdown(const perfhost::Output& output) : output_(output) {}

  void write(const perfhost::Table& table) const {
    write_line(table, [](const auto& column) { return cell(column.heading()); });
    write_line(table, [](const auto& column) {
      return column.type() == PERFHOST_COLUMN_TEXT ? "---" : "--:";
    });
    for (std::uint32_t row = 0; row < table.row_count(); ++row) {
      write_line(table, [&](const auto& column) {
        // In a hierarchy, a row has no values for the levels below it.
        if (column.level() > table.depth(row)) return std::string();
        return column.visit(row, [](auto value) { return cell(value); });
      });
    }
    output_.write("\n");
  }

 private:
  void write_line(const perfhost::Table& table, auto text_of) const {
    std::string line = "|";
    for (const auto& column : table.columns())
      line.append(" ").append(text_of(column)).append(" |");
    output_.write(line + "\n");
  }

  perfhost::Output output_;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::format<Markdown>("markdown", "A Markdown table"))
