#include "engine/symbols/jit/code_pieces.hpp"

#include <algorithm>

namespace perfhost::symbols {

void CodePieces::add(std::uint64_t start, std::uint64_t size) {
  by_start_.push_back({start, start + std::min(size, UINT64_MAX - start), by_start_.size()});
}

void CodePieces::seal() {
  const auto added = by_start_.begin() + static_cast<std::ptrdiff_t>(sealed_);
  if (added == by_start_.end()) return;
  std::ranges::sort(added, by_start_.end(), {}, &Piece::start);
  std::ranges::inplace_merge(by_start_, added, {}, &Piece::start);
  sealed_ = by_start_.size();
  std::uint64_t farthest = 0;
  for (auto& piece : by_start_) piece.farthest_end = farthest = std::max(farthest, piece.end);
}

std::optional<std::size_t> CodePieces::find(std::uint64_t address, std::size_t count) const {
  std::optional<std::size_t> last;
  std::optional<std::size_t> first;
  auto piece = std::ranges::upper_bound(by_start_, address, {}, &Piece::start);
  while (piece != by_start_.begin() && std::prev(piece)->farthest_end > address) {
    --piece;
    if (piece->end <= address) continue;
    first = std::min(first.value_or(piece->number), piece->number);
    if (piece->number < count) last = std::max(last.value_or(0), piece->number);
  }
  return last ? last : first;
}

}  // namespace perfhost::symbols
