// What all the ways to print a sheet share.
#pragma once

#include <string>
#include <vector>

#include "engine/capture/count/sheet.hpp"

namespace perfhost::counting {

struct PlacedLine {
  const counts::Section& section;
  const counts::Line& line;
};

// As in perf, CPUs and threads are listed under each event, and larger places over their events.
std::vector<PlacedLine> lines_in_order(const counts::Sheet& sheet);

// Those that have a value or were asked for.
std::vector<counts::Derived> shown_metrics(const counts::Line& line);

// For --metric-only: a column for each metric that the machine can give, but no plain rates.
struct MetricGrid {
  explicit MetricGrid(const counts::Sheet& sheet);

  std::vector<std::string> headings;
  std::vector<std::vector<counts::Derived>> rows;  // For each section, one for each heading.
};

int cpu_count_of(const counts::Section& section);
int decimals_of(const counts::Derived& metric);
std::string_view name_of(counts::Aggregation aggregation);  // "cpu", "core" and so on.
std::string_view token_for(counts::Line::State state);      // "<not counted>". Empty if it was.
std::string seconds_text(std::chrono::nanoseconds time, int width);

}  // namespace perfhost::counting
