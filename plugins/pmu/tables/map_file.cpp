#include "map_file.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <optional>
#include <perfhost/plugin.hpp>

#include "text_file.hpp"

namespace perfhost::pmu_tables {
namespace {

struct Columns {
  std::size_t pattern = 0;
  std::size_t path = 2;
  std::size_t type = 3;
  std::optional<std::size_t> core_role;
};

// Each pattern is compiled whenever the map is used.
constexpr std::size_t most_patterns = 4096;

// Spreadsheets also separate with semicolons or tabs, and then leave the comma of "{1,2}" unquoted.
char separator_of(std::string_view line) {
  if (std::ranges::count(line, ';') >= 2) return ';';
  return std::ranges::count(line, '\t') >= 2 && !boost::contains(line, ",\t") ? '\t' : ',';
}

std::vector<std::string> cells_of(const std::string& line, char mark) {
  // A backslash belongs to the pattern.
  const boost::escaped_list_separator<char> separator("", std::string(1, mark), "\"");
  std::vector<std::string> cells;
  for (const auto& cell : boost::tokenizer(line, separator)) {
    cells.push_back(boost::trim_copy(cell));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// One for each line. A comment has no cells, and nor has Excel's first line "sep=;".
std::vector<std::vector<std::string>> rows_of(const std::filesystem::path& file) {
  std::vector<std::vector<std::string>> rows;
  std::optional<char> named;
  for (const auto& line : read_lines(file)) {
    const auto bare = boost::trim_left_copy_if(line, boost::is_any_of("\""));
    auto& cells = rows.emplace_back();
    if (rows.size() == 1 && bare.size() > 4 && boost::istarts_with(bare, "sep=")) {
      named = bare[4];
    } else {
      cells = cells_of(line, named.value_or(separator_of(line)));
    }
    if (!cells.empty() && cells.front().starts_with('#')) cells.clear();
  }
  return rows;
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
    } else if (title == "eventtype") {
      columns.type = column;
    } else if (title == "core role name") {
      columns.core_role = column;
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

// Intel starts its paths with a slash, and lists files that tell what the bits of events mean.
bool add_perfmon_file(const std::vector<std::string>& cells, Columns columns, Mapping& mapping) {
  const auto cell = [&](std::optional<std::size_t> column) {
    return column && *column < cells.size() ? boost::to_lower_copy(cells[*column]) : "";
  };
  const auto path = std::filesystem::path(cells[columns.path]).lexically_normal();
  if (!path.is_absolute() || path.extension() != ".json" ||
      !mapping.pattern.starts_with("GenuineIntel"))
    return false;
  const auto type = cell(columns.type);
  const auto role = cell(columns.core_role);
  if (type == "core" || type == "hybridcore" || type == "metrics" || type.starts_with("uncore")) {
    mapping.perfmon_files.emplace_back(path.relative_path(),
                                       role.empty() ? "" : "cpu_" + role.substr(0, role.find('_')));
  }
  return true;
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
  if (add_perfmon_file(cells, columns, *mapping)) return;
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
  const auto rows = rows_of(file);
  const auto header =
      std::ranges::find_if(rows, [](const auto& cells) { return columns_of(cells).has_value(); });
  Columns columns;
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const bool is_title = header != rows.end() && row < header && row->size() <= columns.path;
    if (row->empty() || is_title) continue;
    try {
      if (const auto named = columns_of(*row)) {
        columns = *named;
        if (boost::iequals((*row)[columns.pattern], "version"))
          throw Error("the header has no column Family-model");
      } else {
        add_row(*row, columns, folder, mappings);
      }
    } catch (const Error& error) {
      throw Error(
          fmt::format("{}: line {}: {}", file.string(), row - rows.begin() + 1, error.what()));
    }
  }
  if (mappings.empty()) throw Error(fmt::format("{}: it names no CPU", file.string()));
}

}  // namespace perfhost::pmu_tables
