// Makes a recording of calls from one of probes. support/call_event.hpp describes it.
#pragma once

#include <optional>
#include <perfhost/host.hpp>
#include <string>

namespace perfhost::calls {

struct Conversion {
  std::string input;
  std::string group;  // Of the probes.
  std::string function;
  std::string output;
  // The samples of other events are kept only inside the calls that took longer.
  std::optional<std::uint64_t> slower_than;
};

struct CallCounts {
  std::uint64_t timed = 0;
  std::uint64_t slow = 0;
  std::uint64_t unfinished = 0;
  std::uint64_t in_gaps = 0;
};

CallCounts write_calls(const Host& host, const Conversion& conversion);

}  // namespace perfhost::calls
