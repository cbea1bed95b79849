#pragma once

#include <unordered_set>

#include "engine/query/browsing/sheet.hpp"

namespace perfhost::browsing {

// Which nodes of a sheet are open, and so which lines there are. It outlasts the sheet.
class Folding {
 public:
  struct Line {
    std::uint32_t node;
    std::uint32_t depth;  // From 0.
    std::uint64_t id;
  };

  void show(std::unique_ptr<Sheet> sheet);
  const Sheet& sheet() const { return *sheet_; }
  const std::vector<Line>& lines() const { return lines_; }
  bool is_open(const Line& line) const { return open_.contains(line.id); }
  std::optional<std::size_t> find(std::uint64_t id) const;

  // These take a line, and give the one that the cursor should move to.
  std::size_t toggle(std::size_t line);
  std::size_t toggle_deeply(std::size_t line);
  std::size_t close_row(std::size_t line);
  std::size_t open_all(std::size_t line);
  std::size_t close_all(std::size_t line);

 private:
  std::uint32_t foldable_at(std::size_t line) const;
  void set_deeply(std::uint32_t node, bool is_opened, bool skips_small = false);
  std::size_t lay_out_around(std::uint32_t node);
  void add_lines(const std::vector<std::uint32_t>& nodes, std::uint32_t depth);

  std::unique_ptr<Sheet> sheet_;
  std::unordered_set<std::uint64_t> open_;
  std::vector<Line> lines_;
};

}  // namespace perfhost::browsing
