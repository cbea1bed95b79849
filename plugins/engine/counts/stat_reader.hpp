#pragma once

#include "counts/measurement.hpp"
#include "perfdata/input.hpp"

namespace perfhost::counts {

struct StatRecording {
  Setup setup;
  Aggregation aggregation = Aggregation::whole;
  bool has_intervals = false;
  std::string command_line;
  std::vector<Round> rounds;  // At least one.
  std::vector<std::string> warnings;
};

// Reads what perfhost's or perf's `stat record` wrote, up to any damage.
StatRecording read_stat_recording(perfdata::Input input);

}  // namespace perfhost::counts
