// Counts as they are shown, in any format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/capture/count/measurement.hpp"

namespace perfhost::counts {

struct Derived {
  enum class Kind : std::uint8_t { rate, frequency, ratio, percent, requested };

  Kind kind;
  std::string unit;  // Such as "insn per cycle". For a requested metric, its unit and name.
  double value;      // NaN if it has none.
  bool is_supported = true;
};

struct Line {
  enum class State : std::uint8_t { counted, not_counted, not_supported };

  std::size_t row = 0;  // The same for one event in every section.
  std::string name;
  std::string unit;
  std::string cgroup;
  State state = State::counted;
  double value = 0;  // In its unit.
  bool is_whole_number = true;
  int cpu_count = 0;
  std::uint64_t running = 0;  // Nanoseconds.
  double percent_running = 100;
  std::optional<double> percent_deviation;  // Of the mean of several runs.
  std::vector<Derived> derived;
};

// One CPU, core, thread or the like.
struct Section {
  std::string place;  // Such as "CPU0" or "S0-D0-C1". Empty for the whole.
  std::vector<Line> lines;
};

struct Sheet {
  Aggregation aggregation = Aggregation::whole;
  std::optional<std::chrono::nanoseconds> time;  // The end of an interval.
  std::vector<Section> sections;

  bool has_cpu_counts() const {
    return aggregation >= Aggregation::core && aggregation <= Aggregation::node;
  }
};

}  // namespace perfhost::counts
