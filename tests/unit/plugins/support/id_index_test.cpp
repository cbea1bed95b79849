#include "support/id_index.hpp"

#include <gtest/gtest.h>

#include <map>

#include "support/dice.hpp"

namespace perfhost {
namespace {

TEST(IdIndex, FindsWhatAMapDoesThoughDigestsCollide) {
  test::Dice dice(1);
  IdIndex index;
  std::vector<std::uint32_t> values;
  std::map<std::uint32_t, std::uint32_t> truth;
  for (int step = 0; step < 20'000; ++step) {
    const std::uint32_t value = dice.below(8000);
    const std::uint64_t digest = value / 3 * golden_ratio;
    const std::uint32_t found =
        index.find(digest, [&](std::uint32_t id) { return values.at(id) == value; });
    const auto [entry, is_new] = truth.try_emplace(value, values.size());
    ASSERT_EQ(found, is_new ? no_id : entry->second);
    if (!is_new) continue;
    index.add(digest, entry->second);
    values.push_back(value);
  }
}

}  // namespace
}  // namespace perfhost
