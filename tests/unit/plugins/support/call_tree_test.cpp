#include "support/call_tree.hpp"

#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <set>

#include "support/dice.hpp"

namespace perfhost {
namespace {

using Path = std::vector<std::uint32_t>;

constexpr std::uint32_t label_count = 12;

Path path_in(CallTree& tree, std::uint32_t node) {
  const auto labels = tree.path(node);
  return {labels.begin(), labels.end()};
}

std::vector<Path> paths_in(CallTree& tree) {
  std::vector<Path> paths(tree.size());
  for (std::uint32_t node = 0; node < tree.size(); ++node) paths[node] = path_in(tree, node);
  return paths;
}

CallTree any_tree(test::Dice& dice) {
  CallTree tree;
  for (auto stacks = dice.below(80); stacks != 0; --stacks) {
    std::uint32_t node = dice.below(tree.size());
    for (auto depth = dice.below(5); depth != 0; --depth)
      node = tree.callee(node, dice.below(label_count));
  }
  return tree;
}

std::uint32_t coarser(std::uint32_t label) { return label % 3; }

// `tree` must have each of `expected` and of the coarser `sources` once, the latter at `ids`.
void expect_merged(CallTree& tree, std::set<Path> expected, std::vector<Path> sources,
                   const std::vector<std::uint32_t>& ids) {
  ASSERT_EQ(ids.size(), sources.size());
  for (std::size_t node = 0; node < ids.size(); ++node) {
    std::ranges::transform(sources[node], sources[node].begin(), coarser);
    ASSERT_EQ(path_in(tree, ids[node]), sources[node]);
    expected.insert(sources[node]);
  }
  auto paths = paths_in(tree);
  std::ranges::sort(paths);
  EXPECT_EQ(paths, std::vector(expected.begin(), expected.end()));
}

// Keys that sort as a depth-first walk goes.
void expect_positions(const std::vector<std::uint32_t>& positions, const std::vector<Path>& keys) {
  ASSERT_EQ(positions.size(), keys.size());
  auto sorted = keys;
  std::ranges::sort(sorted);
  for (std::size_t node = 0; node < keys.size(); ++node)
    ASSERT_EQ(sorted.at(positions[node]), keys[node]);
}

// Enough nodes for the hash table to grow twice.
TEST(CallTree, EqualsAMapOfPaths) {
  test::Dice dice(1);
  CallTree tree;
  std::map<Path, std::uint32_t> ids{{{}, CallTree::root}};
  for (int stack = 0; stack < 6000; ++stack) {
    Path path;
    std::uint32_t node = CallTree::root;
    for (auto depth = 1 + dice.below(7); depth != 0; --depth) {
      node = tree.callee(node, path.emplace_back(dice.below(label_count)));
      ASSERT_EQ(node, ids.try_emplace(path, ids.size()).first->second);
    }
    ASSERT_EQ(path_in(tree, node), path);
  }
  EXPECT_EQ(tree.size(), ids.size());
}

TEST(CallTree, MergesIntoTheUnionOfPaths) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    test::Dice dice(seed);
    auto tree = any_tree(dice);
    auto other = any_tree(dice);
    const auto before = paths_in(tree);
    expect_merged(tree, {before.begin(), before.end()}, paths_in(other),
                  tree.merge(other, coarser));
    EXPECT_TRUE(std::equal(before.begin(), before.end(), paths_in(tree).begin())) << "ids stay";
  }
}

TEST(CallTree, RelabelsAndJoinsWhatIsThenAlike) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    test::Dice dice(seed);
    auto tree = any_tree(dice);
    const auto before = paths_in(tree);
    expect_merged(tree, {}, before, tree.relabel(coarser));
  }
}

TEST(CallTree, PreorderEqualsSortingThePaths) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    test::Dice dice(seed);
    const auto tree = any_tree(dice);
    std::vector<std::uint32_t> ranks(label_count);
    std::iota(ranks.begin(), ranks.end(), 0);
    for (auto& rank : ranks) std::swap(rank, ranks[dice.below(label_count)]);
    std::vector<Path> by_id(tree.size());
    std::vector<Path> by_rank(tree.size());
    for (std::uint32_t node = 1; node < tree.size(); ++node) {
      (by_id[node] = by_id[tree[node].caller]).push_back(node);
      (by_rank[node] = by_rank[tree[node].caller]).push_back(ranks[tree[node].label]);
    }
    expect_positions(tree.preorder(), by_id);
    expect_positions(tree.preorder(ranks), by_rank);
  }
}

TEST(CallTree, TakesAStackOfAnyDepth) {
  constexpr std::uint32_t depth = 200'000;
  CallTree tree;
  for (std::uint32_t node = CallTree::root; node != depth;) node = tree.callee(node, 7);
  EXPECT_EQ(tree.relabel(coarser).back(), depth);
  EXPECT_EQ(tree.preorder().back(), depth);
  EXPECT_EQ(tree.path(depth).size(), depth);
}

}  // namespace
}  // namespace perfhost
