#include "support/stack_sums.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "support/dice.hpp"

namespace perfhost {
namespace {

std::vector<std::array<std::uint64_t, 6>> numbers_in(const std::vector<StackSum>& sums) {
  std::vector<std::array<std::uint64_t, 6>> rows;
  rows.reserve(sums.size());
  for (const auto& sum : sums)
    rows.push_back(
        {sum.event, sum.context, sum.location, sum.stack, sum.weight.period, sum.weight.samples});
  return rows;
}

std::size_t add_by_search(std::vector<StackSum>& sums, const StackSum& sample) {
  const auto key = [](const StackSum& of) {
    return std::array{of.event, of.context, of.location, of.stack};
  };
  const std::size_t index = std::ranges::find(sums, key(sample), key) - sums.begin();
  if (index == sums.size())
    sums.push_back({sample.event, sample.context, sample.location, sample.stack});
  sums[index].weight.period += sample.weight.period;
  sums[index].weight.samples += sample.weight.samples;
  return index;
}

// Few values, so that they meet, and far apart, so that the tables grow. Stack 0 is none.
StackSum any_sample(test::Dice& dice) {
  return {dice.below(2),
          dice.below(3),
          dice.below(3) * 1500,
          dice.below(4) * 1500,
          {dice.word() >> 20, 1 + dice.below(3)}};
}

TEST(StackSums, EqualASearchThroughAList) {
  StackSums sums;  // Taking them starts it afresh.
  for (unsigned seed = 0; seed < 10; ++seed) {
    test::Dice dice(seed);
    std::vector<StackSum> expected;
    for (int count = 0; count < 300; ++count) {
      const auto sample = any_sample(dice);
      ASSERT_EQ(sums.add(sample), add_by_search(expected, sample));
    }
    ASSERT_EQ(numbers_in(sums.take()), numbers_in(expected));
  }
}

TEST(StackSums, OfBatchesEqualThoseOfTheirRows) {
  test::Dice dice(1);
  StackSums sums;
  std::vector<StackSum> expected;
  for (std::uint32_t count = 0; count < 40; ++count) {
    const bool has_counts = dice.one_in(2);
    std::array<std::vector<std::uint32_t>, 4> ids;
    std::vector<std::uint64_t> periods;
    std::vector<std::uint64_t> counts;
    while (periods.size() < count) {
      auto sample = any_sample(dice);
      if (!has_counts) sample.weight.samples = 1;
      add_by_search(expected, sample);
      for (auto* column = ids.data();
           const auto id : {sample.event, sample.context, sample.location, sample.stack})
        (column++)->push_back(id);
      periods.push_back(sample.weight.period);
      counts.push_back(sample.weight.samples);
    }
    sums.add({.count = count,
              .event = ids[0].data(),
              .location = ids[2].data(),
              .stack = ids[3].data(),
              .period = periods.data(),
              .sample_count = has_counts ? counts.data() : nullptr},
             ids[1].data());
    ASSERT_EQ(numbers_in(sums.all()), numbers_in(expected));
  }
}

}  // namespace
}  // namespace perfhost
