#pragma once

#include <map>
#include <perfhost/table_builder.hpp>

#include "kernel_text.hpp"

namespace perfhost::ftrace {

// The calls of each function, and how long they took with all that they called.
class FunctionTimes {
 public:
  enum class Order : std::uint8_t { total, average, longest, calls, name };

  // From perf's word for it. Throws UsageError.
  static Order parse_order(std::string_view word);

  void add(const TimedCall& call);

  std::string perfs_text(Order order) const;
  TableBuilder table(Order order) const;

 private:
  struct Times {
    std::uint64_t total = 0;
    std::uint64_t longest = 0;
    std::uint64_t calls = 0;

    std::uint64_t average() const { return total / calls; }
  };
  using Row = std::pair<std::string_view, Times>;

  std::vector<Row> rows(Order order) const;

  std::map<std::string, Times, std::less<>> by_name_;
};

}  // namespace perfhost::ftrace
