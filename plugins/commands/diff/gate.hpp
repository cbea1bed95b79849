// --fail-above and --fail-total-above: whether a row or a total grew by more than chance explains.
#pragma once

#include <optional>
#include <span>

#include "change.hpp"

namespace perfhost::diff {

struct Gate {
  Method method;
  std::optional<double> limit;  // For rows: points of a share for a delta, and otherwise percent.
  std::optional<double> total_limit;  // In percent.
  bool needs_match = false;           // Only rows that both recordings have.
  bool allows_for_noise = true;
};

struct Verdict {
  std::string regression;  // Describes the worst total and row that failed. Empty if none did.
  std::size_t within_noise = 0;  // The rows that are above the limit, but may be so by chance.
  bool is_total_within_noise = false;  // Likewise.
};

Verdict judge(const Gate& gate, std::span<const Comparison> comparisons);

}  // namespace perfhost::diff
