#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::grouping {

// How to show call chains: what report's -g says.
struct ChainStyle {
  enum class Shape : std::uint8_t { none, graph, fractal, flat, folded };
  enum class Frames : std::uint8_t { function, line, address };  // What tells them apart.
  enum class Value : std::uint8_t { percent, period, count };

  Shape shape = Shape::graph;
  Frames frames = Frames::function;
  Value value = Value::percent;
  double threshold = 0.5;           // In percent.
  std::uint32_t most_branches = 0;  // 0 for no limit.
  std::optional<bool> callers_first;
  bool with_branches = false;
  bool with_full_paths = false;

  // Applies words such as "fractal,1,callee", in any order. Throws on one that it does not know.
  void apply(std::string_view words);
};

}  // namespace perfhost::grouping
