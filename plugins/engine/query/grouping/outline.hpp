#pragma once

#include "engine/query/grouping/key_cells.hpp"
#include "engine/query/grouping/layout.hpp"
#include "engine/query/grouping/rows.hpp"

namespace perfhost::grouping {

// The lines of one table, in order: the rows of its events side by side, and in a hierarchy the
// lines above them.
class Outline {
 public:
  struct Line {
    std::uint32_t example;  // A line of the last level with the same values, for KeyCells.
    std::uint32_t level;
    std::uint32_t parent = no_id;
    std::uint32_t chain_row = no_id;  // The row of the first event, if it has one.
    std::uint32_t longest_chain = 0;
    bool is_accepted = false;  // Some of its samples pass the filters.
  };

  Outline(const Rows& rows, std::span<const std::uint32_t> events, KeySet& keys,
          const Layout& layout, Executor& executor);

  const Line& line(std::uint32_t id) const { return lines_[id]; }
  // What one event adds up to on a line. For a share, it is the period.
  std::uint64_t figure(std::uint32_t line, std::size_t member, Measure measure) const;
  KeyValues values_of(std::uint32_t line) const { return values_[lines_[line].example]; }
  const KeyCells& cells(std::size_t key) const { return cells_[key]; }

  // Of one event: all its samples, or those that count in the accepted top lines.
  Weight whole(std::size_t member, bool relative) const;

  // Depth first, without what the filters reject or `is_shown` does.
  std::vector<std::uint32_t> in_order(
      const std::function<bool(std::uint32_t line)>& is_shown) const;

 private:
  std::vector<KeyValues> add_last_level(const Rows& rows, std::span<const std::uint32_t> events);
  void add_upper_levels();
  std::uint32_t add_line(const Line& line);
  std::size_t first_slot(std::uint32_t line, std::size_t member = 0) const {
    return (line * members_ + member) * slots_;
  }
  void spell_order(std::uint32_t line, std::vector<std::uint64_t>& words) const;
  void sort(std::vector<std::uint32_t>& lines) const;

  const Layout& layout_;
  Executor& executor_;
  std::size_t members_;
  std::size_t slots_;  // The figures of one event on one line. Modes take room only if shown.
  std::uint32_t last_level_;
  std::vector<Line> lines_;
  std::vector<std::uint64_t> figures_;
  std::vector<std::uint64_t> rejected_;  // As figures_, for the last level. Only in a hierarchy.
  std::vector<Weight> wholes_;
  std::vector<Weight> charged_;
  std::vector<KeyValues> values_;  // For each line of the last level.
  std::vector<KeyCells> cells_;
};

}  // namespace perfhost::grouping
