#include "support/units.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <perfhost/options.hpp>

#include "support/dice.hpp"

namespace perfhost {
namespace {

// Also on each side of the largest count that fits.
void expect_products(const auto& parse, const std::map<std::string, std::uint64_t>& units) {
  test::Dice dice(1);
  for (const auto& [name, unit] : units) {
    const std::uint64_t most = INT64_MAX / unit;
    for (const std::uint64_t count : {std::uint64_t{1}, 1 + dice.word() % most, most}) {
      EXPECT_EQ(parse(std::to_string(count) + name, 0), count * unit) << count << name;
      EXPECT_EQ(parse(std::to_string(count), unit), count * unit) << count << name;
    }
    for (const std::string bad : {"", "0", "-1", "+1", " 1", "1 ", "1.5", "99999999999999999999"}) {
      EXPECT_THROW(parse(bad + name, 1), UsageError) << bad << name;
    }
    EXPECT_THROW(parse(std::to_string(most + 1) + name, 0), UsageError) << name;
    EXPECT_THROW(parse("1" + name + "x", 1), UsageError) << name;
  }
  EXPECT_THROW(parse("1", 0), UsageError);
}

TEST(Units, SizesAreProducts) {
  expect_products(parse_size, {{"B", 1},
                               {"k", 1 << 10},
                               {"kb", 1 << 10},
                               {"M", 1 << 20},
                               {"GB", 1 << 30},
                               {"T", 1ULL << 40}});
}

TEST(Units, DurationsAreProducts) {
  constexpr std::uint64_t second = 1'000'000'000;
  expect_products(parse_duration, {{"ns", 1},
                                   {"us", 1000},
                                   {"ms", 1'000'000},
                                   {"s", second},
                                   {"m", 60 * second},
                                   {"h", 3600 * second},
                                   {"d", 86'400 * second}});
}

TEST(Units, TimeRangesKeepEveryNanosecond) {
  test::Dice dice(1);
  const auto text = [](std::uint64_t time) {
    return fmt::format("{}.{:09}", time / 1'000'000'000, time % 1'000'000'000);
  };
  const auto ends = [](const std::string& range) {
    const auto [first, last] = parse_time_range(range);
    return std::pair(first, last);
  };
  for (int round = 0; round < 200; ++round) {
    const std::uint64_t first = dice.word() >> (2 + dice.below(60));
    const std::uint64_t last = first + 1 + (dice.word() >> (2 + dice.below(60)));
    ASSERT_EQ(ends(text(first) + "," + text(last)), std::pair(first, last));
    ASSERT_EQ(ends(text(first) + ","), std::pair(first, UINT64_MAX));
    ASSERT_EQ(ends("," + text(last)), std::pair(std::uint64_t{0}, last));
    ASSERT_THROW(ends(text(last) + "," + text(first)), UsageError);
  }
  EXPECT_EQ(ends(".5,2"), ends("0.500000000,2.000000000"));
  for (const auto* bad : {"a,b", "1,2,3", "-1,2", "1.0000000001,", "1.2.3,", "18446744074,"})
    EXPECT_THROW(ends(bad), UsageError) << bad;
}

TEST(Units, ListsOfRangesReadBack) {
  test::Dice dice(1);
  std::string list;
  std::vector<Range> expected;
  while (expected.size() < 50) {
    const std::uint64_t first = dice.below(1000);
    const auto range = expected.emplace_back(Range{first, first + dice.below(3)});
    list += fmt::format("{}{}", list.empty() ? "" : ",", first);
    if (range.last != first) list += fmt::format("-{}", range.last);
  }
  EXPECT_TRUE(std::ranges::equal(parse_ranges(list), expected, [](Range one, Range other) {
    return one.first == other.first && one.last == other.last;
  }));
  for (const auto* bad : {"3-1", "1-", "-1", "1-2-3", "a", "4294967296"})
    EXPECT_THROW(parse_ranges(bad), UsageError) << bad;
}

}  // namespace
}  // namespace perfhost
