#include "tables/map_file.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <optional>
#include <perfhost/plugin.hpp>

#include "tables/text_file.hpp"

namespace perfhost::pmu_tables {
namespace {

struct Columns {
  std::size_t pattern = 0;
  std::size_t path = 2;
};

// Each pattern is compiled whenever the map is used.
constexpr std::size_t most_patterns = 4096;

std::vector<std::string> cells_of(const std::string& line) {
  // A backslash belongs to the pattern. Spreadsheets also separate with semicolons or tabs.
  const boost::escaped_list_separator<char> separator("", ",;\t", "\"");
  std::vector<std::string> cells;
  for (const auto& cell : boost::tokenizer(line, separator)) {
    cells.push_back(boost::trim_copy(cell));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// Nothing if the row is no header.
std::optional<Columns> columns_of(const std::vector<std::string>& cells) {
  Columns columns;
  bool is_header = false;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const auto title = boost::to_lower_copy(cells[column]);
    if (title == "family-model" || title == "midr" || title == "pvr") {
      columns.pattern = column;
    } else if (title == "filename" || title == "json/file/pathname") {
      columns.path = column;
    } else if (title != "version") {
      continue;
    }
    is_header = true;
  }
  return is_header ? std::optional(columns) : std::nullopt;
}

std::string checked_path(const std::string& cell, const std::filesystem::path& folder) {
  const auto path = std::filesystem::path(cell).lexically_normal();
  if (path.is_absolute() || *path.begin() == "..") {
    throw Error(fmt::format("'{}' is not within {}", cell, folder.string()));
  }
  if (!std::filesystem::exists(folder / path)) {
    throw Error(fmt::format("there is no folder '{}' in {}", cell, folder.string()));
  }
  return path.has_filename() ? path : path.parent_path();
}

void add_row(const std::vector<std::string>& cells, Columns columns,
             const std::filesystem::path& folder, std::vector<Mapping>& mappings) {
  if (cells.size() <= std::max(columns.pattern, columns.path) || cells[columns.pattern].empty() ||
      cells[columns.path].empty()) {
    throw Error("a row is PATTERN,VERSION,FOLDER,TYPE");
  }
  const auto& pattern = cells[columns.pattern];
  auto mapping = std::ranges::find(mappings, pattern, &Mapping::pattern);
  if (mapping == mappings.end()) {
    if (mappings.size() == most_patterns) {
      throw Error(fmt::format("there are more patterns than the limit of {}", most_patterns));
    }
    check_pattern(pattern);
    mapping = mappings.insert(mapping, {pattern});
  }
  auto path = checked_path(cells[columns.path], folder);
  if (std::ranges::count(mapping->tables, path) == 0) mapping->tables.push_back(std::move(path));
}

}  // namespace

void check_pattern(const std::string& pattern) {
  if (pattern.find('\0') != std::string::npos) throw Error("bad pattern: it holds a NUL");
  regex_t compiled;
  if (const int code = regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
    std::array<char, 128> cause{};
    regerror(code, &compiled, cause.data(), cause.size());
    throw Error(fmt::format("bad pattern '{}': {}", pattern, cause.data()));
  }
  regfree(&compiled);
}

void read_map_file(const std::filesystem::path& file, const std::filesystem::path& folder,
                   std::vector<Mapping>& mappings) {
  Columns columns;
  std::size_t number = 0;
  for (const auto& line : read_lines(file)) {
    ++number;
    const auto cells = cells_of(line);
    if (cells.empty() || cells.front().starts_with('#')) continue;
    if (const auto header = columns_of(cells)) {
      columns = *header;
      continue;
    }
    try {
      add_row(cells, columns, folder, mappings);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: line {}: {}", file.string(), number, error.what()));
    }
  }
  if (mappings.empty()) throw Error(fmt::format("{}: it names no CPU", file.string()));
}

}  // namespace perfhost::pmu_tables
