// The arithmetic of one row in two recordings.
#pragma once

#include "comparison.hpp"

namespace perfhost::diff {

struct Method {
  enum class Kind : std::uint8_t { delta, absolute_delta, ratio, weighted, cycles };

  Kind kind = Kind::absolute_delta;
  std::int64_t baseline_weight = 1;
  std::int64_t other_weight = 1;

  // "delta", "delta-abs", "ratio", "cycles" or "wdiff:W1,W2".
  static Method parse(std::string_view typed);
  bool is_delta() const { return kind <= Kind::absolute_delta; }
};

// A row's weight, and that of its whole recording.
struct Share {
  Weight part;
  Weight whole;

  double percent() const;
  Weight rest() const;
};

struct Change {
  Share before;
  Share after;

  // From the baseline to another file, in a row of the comparison.
  static Change of(const Comparison& comparison, const std::vector<Weight>& row, std::size_t file);

  // NaN where there is none: a ratio to nothing, or an event that a recording lacks.
  double value(const Method& method) const;
  std::string formula(const Method& method) const;

  // How far the delta strays by chance alone, 19 times in 20, in percentage points.
  double noise() const;
  bool is_within_noise() const;
};

}  // namespace perfhost::diff
