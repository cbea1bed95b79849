#pragma once

#include <perfhost/analysis.hpp>
#include <perfhost/table_builder.hpp>

#include "support/distribution.hpp"

namespace perfhost::latency {

// How long the calls of a function took, in nanoseconds.
struct Durations {
  std::string function;
  Distribution calls;
  std::uint64_t total = 0;  // The time in recursive calls counts once.
};

// Throws Error unless `record-calls` made the recording.
Durations read_durations(Recording& recording);

TableBuilder summary_of(const Durations& durations);
TableBuilder histogram_of(const Distribution& calls, bool with_bars);

}  // namespace perfhost::latency
