#pragma once

#include <perfhost/table_builder.hpp>

#include "lines.hpp"

namespace perfhost::c2c {

struct CounterName {
  Counter counter;
  const char* name;  // Of its column.
};

std::span<const CounterName> counter_names();

// The totals of the recording and of the contended lines, in perf's words.
std::string statistics_text(const Counts& totals, std::span<const Group> lines);

// The same for programs: a row for all samples, and one for those of the contended lines.
TableBuilder statistics_table(const Counts& totals, std::span<const Group> lines);

}  // namespace perfhost::c2c
