#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <random>

#include "targets.hpp"

namespace perfhost::fuzz {
namespace {

using Fuzzing = ::testing::TestWithParam<std::size_t>;

// In a child, since the commands print, and so that a crash is this test's failure.
[[noreturn]] void parse_seeds_and_mutations(const Target& target) {
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  std::minstd_rand random(1);
  const auto seeds = target.seeds();
  for (const auto& seed : seeds) {
    if (!target.parse(seed)) _exit(1);
  }
  for (int round = 0; round < 500; ++round) {
    auto input = seeds[random() % seeds.size()];
    for (auto changes = 1 + random() % 3; changes != 0; --changes) {
      input[random() % input.size()] = static_cast<char>(random());
    }
    if (round % 4 == 0) input.erase(random() % input.size(), random() % 16);
    target.parse(input);
  }
  _exit(0);
}

TEST_P(Fuzzing, TakesItsSeedsAndSurvivesMutations) {
  EXPECT_EXIT(parse_seeds_and_mutations(targets()[GetParam()]), ::testing::ExitedWithCode(0), "");
}

INSTANTIATE_TEST_SUITE_P(Parsers, Fuzzing, ::testing::Range<std::size_t>(0, targets().size()),
                         [](const auto& each) { return targets()[each.param].name; });

}  // namespace
}  // namespace perfhost::fuzz
