#include "engine/unwind/link_register.hpp"

#include <algorithm>

namespace perfhost::unwind {
namespace {

bool has_saved_return(const Rule& rule) {
  const auto found = std::ranges::find(rule.registers, rule.return_register, &RegisterRule::number);
  return found != rule.registers.end() && found->kind != RegisterRule::Kind::value_of_expression;
}

}  // namespace

bool lacks_caller(const Rule& innermost) {
  return !innermost.is_guess && !innermost.is_outermost && !has_saved_return(innermost);
}

std::optional<std::size_t> stale_frame(const Rule& innermost, std::span<const LocationId> frames) {
  if (frames.size() < 3) return std::nullopt;
  if (innermost.is_guess) return frames[1] == frames[2] ? std::optional(1) : std::nullopt;
  // Without a frame of its own, the next entry is already the caller's.
  const bool has_frame = innermost.base_offset != 0 || !innermost.base_expression.empty();
  if (!has_frame) return std::nullopt;
  return has_saved_return(innermost) ? 1 : 2;
}

}  // namespace perfhost::unwind
