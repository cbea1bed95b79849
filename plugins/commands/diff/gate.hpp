// --fail-above: whether a row grew by more than chance explains.
#pragma once

#include <span>

#include "change.hpp"

namespace perfhost::diff {

struct Gate {
  Method method;
  double limit = 0;          // Points of a share for a delta, and otherwise percent.
  bool needs_match = false;  // Only rows that both recordings have.
  bool allows_for_noise = true;
};

struct Verdict {
  std::string regression;        // Describes the worst row that failed. Empty if none did.
  std::size_t within_noise = 0;  // The rows that are above the limit, but may be so by chance.
};

Verdict judge(const Gate& gate, std::span<const Comparison> comparisons);

}  // namespace perfhost::diff
