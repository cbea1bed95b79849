#pragma once

#include <cstdint>
#include <string>

namespace perfhost::capture {

// What `record --keep` holds in memory, and when it writes that.
struct Keeping {
  std::uint64_t nanoseconds = 0;
  std::uint64_t most_bytes = 256 << 20;
  std::string function;  // If any, a call of it has them written.

  bool is_on() const { return nanoseconds != 0; }
};

}  // namespace perfhost::capture
