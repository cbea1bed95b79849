#pragma once

#include <sstream>

#include "support/sandbox.hpp"

namespace perfhost::test {

// A row of a table in CSV, by column.
struct LockRow : std::map<std::string, std::string> {
  double number(const std::string& column) const { return std::stod(at(column)); }
};

// The rows of the tables that have a column. No cell may hold a semicolon.
inline std::vector<LockRow> lock_rows(const std::string& text,
                                      const std::string& column = "contended") {
  std::vector<LockRow> rows;
  Lines header;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::erase(line, '"');
    Lines cells;
    std::istringstream parts(line + ';');
    for (std::string cell; std::getline(parts, cell, ';');) cells.push_back(cell);
    if (header.empty() || cells.front() == "row") {
      header = cells;
      continue;
    }
    LockRow row;
    for (std::size_t at = 0; at < header.size(); ++at) row[header[at]] = cells.at(at);
    if (row.contains(column)) rows.push_back(row);
  }
  return rows;
}

constexpr const char* lock_contention = "perfhost lock contention --format csv -x ';' ";

}  // namespace perfhost::test
