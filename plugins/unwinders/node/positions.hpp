#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace perfhost::node {

// V8's SourcePosition.
struct Position {
  static Position of(std::uint64_t bits);

  int offset = -1;    // In the script, if it is known.
  int inlining = -1;  // Which of the inlined calls this is in, if any.
};

// Gives a value for each offset in some code.
class OffsetTable {
 public:
  // From bytecode or optimised code to the bits of a Position.
  static OffsetTable of_positions(std::string_view encoded, bool marks_breakable);
  // From baseline code to the offset of the bytecode that it was made from.
  static OffsetTable of_baseline(std::string_view encoded, std::string_view bytecode,
                                 std::string_view bytecode_sizes);

  bool is_empty() const { return entries_.empty(); }
  std::optional<std::uint64_t> at(std::int64_t offset) const;
  Position position_at(std::int64_t offset) const { return Position::of(at(offset).value_or(0)); }

 private:
  struct Entry {
    std::int64_t start;
    std::uint64_t value;
  };

  std::vector<Entry> entries_;
};

}  // namespace perfhost::node
