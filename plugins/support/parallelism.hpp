#pragma once

#include <cstdint>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>
#include <vector>

namespace perfhost {

// How many of a recording's threads were on a CPU at each moment. Any thread may ask.
class Parallelism {
 public:
  // It reads that recording's file once more. Throws Error if it cannot tell.
  Parallelism(const Host& host, const Profile& profile);

  std::uint32_t at(std::uint64_t time) const;  // At least 1, since a sample's thread runs.

 private:
  // Each level holds from its time on.
  std::vector<std::uint64_t> times_;
  std::vector<std::uint32_t> levels_;
};

}  // namespace perfhost
