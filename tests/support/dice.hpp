#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <string>

namespace perfhost::test {

// Numbers that are the same with every standard library. A failure names their seed.
class Dice {
 public:
  explicit Dice(unsigned seed)
      : random_(seed), trace_(__FILE__, __LINE__, "seed " + std::to_string(seed)) {}

  std::uint64_t word() { return random_(); }
  std::uint32_t below(std::uint64_t limit) { return static_cast<std::uint32_t>(word() % limit); }
  bool one_in(std::uint32_t count) { return below(count) == 0; }

 private:
  std::mt19937_64 random_;
  ::testing::ScopedTrace trace_;
};

}  // namespace perfhost::test
