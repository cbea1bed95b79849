#pragma once

#include <perfhost/table_builder.hpp>

namespace perfhost::ftrace {

// Durations in perf's 22 rows, each twice as wide as the one before.
class Histogram {
 public:
  // The first row is for less than a microsecond, or else a nanosecond.
  explicit Histogram(bool in_nanoseconds);

  void add(std::uint64_t nanoseconds);

  std::string perfs_text() const;
  TableBuilder table() const;

 private:
  struct Row {
    std::uint64_t first;  // In nanoseconds, as is the unit.
    std::uint64_t unit;
    std::uint64_t count = 0;
  };

  std::vector<Row> rows_;
  std::uint64_t longest_ = 0;
};

}  // namespace perfhost::ftrace
