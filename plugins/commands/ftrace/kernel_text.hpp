// Reads the lines of trace_pipe.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::ftrace {

struct TimedCall {
  std::string_view function;  // Empty at the end of a nested call, without funcgraph-tail.
  std::uint64_t nanoseconds = 0;
};

// From a line of function_graph that ends a call: " 1) + 12.5 us   |  } /* vfs_read */".
std::optional<TimedCall> parse_timed_call(std::string_view line);

// The sum of all "CPU:0 [LOST 12 EVENTS]". One without a number counts as 1.
std::uint64_t count_lost(std::string_view lines);

}  // namespace perfhost::ftrace
