#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace perfhost::symbols {

// Address ranges that a JIT filled one after another, so that a later one may cover an earlier.
class CodePieces {
 public:
  void add(std::uint64_t start, std::uint64_t size);
  void seal();  // Call this between `add` and `find`.

  // The number of the last piece at the address among the first `count`, or else of the first at
  // all.
  std::optional<std::size_t> find(std::uint64_t address, std::size_t count = SIZE_MAX) const;

 private:
  struct Piece {
    std::uint64_t start;
    std::uint64_t end;
    std::size_t number;
    std::uint64_t farthest_end = 0;  // Of this piece and all that start lower.
  };

  std::vector<Piece> by_start_;
  std::size_t sealed_ = 0;
};

}  // namespace perfhost::symbols
