#include "support/samples/path_costs.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

namespace perfhost::samples {

std::vector<PathCost> path_costs(const CallTree& tree, std::span<const StackSum> sums,
                                 std::span<const std::uint32_t> leaves) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> by_event;
  for (std::uint32_t index = 0; index < sums.size(); ++index)
    by_event[sums[index].event].push_back(index);
  std::vector<PathCost> all;
  all.reserve(tree.size());
  std::vector<std::uint32_t> places(tree.size(), no_id);  // In `all`.
  std::vector<std::uint32_t> nodes;  // Those of one event, which may be few of the tree's.
  for (const auto& [event, indexes] : by_event) {
    nodes.clear();
    if (by_event.size() == 1) {
      nodes.resize(tree.size());
      std::iota(nodes.begin(), nodes.end(), 0);
    } else {
      for (const std::uint32_t index : indexes) {
        for (auto node = leaves[index]; std::exchange(places[node], 0) == no_id;
             node = tree[node].caller)
          nodes.push_back(node);
      }
      std::ranges::sort(nodes);
    }
    const std::size_t first = all.size();
    for (const std::uint32_t node : nodes) {
      places[node] = static_cast<std::uint32_t>(all.size());
      all.push_back({event, node});
    }
    for (const std::uint32_t index : indexes) all[places[leaves[index]]].self += sums[index].weight;
    for (auto& cost : std::views::reverse(std::span(all).subspan(first))) {
      cost.total += cost.self;
      if (cost.node != CallTree::root) all[places[tree[cost.node].caller]].total += cost.total;
      places[cost.node] = no_id;
    }
  }
  std::erase_if(
      all, [](const PathCost& cost) { return cost.total.samples == 0 && cost.total.period == 0; });
  return all;
}

std::vector<PathCost> path_costs(NamedStacks& tree, std::vector<StackSum> sums) {
  if (!std::ranges::is_sorted(sums, {}, &StackSum::event))
    std::ranges::stable_sort(sums, {}, &StackSum::event);
  const auto leaves = tree.add(sums);
  return path_costs(tree, sums, leaves);
}

Recursion::Recursion(const CallTree& tree) : walk_(tree.size()) {
  const auto positions = tree.preorder();
  std::vector<std::uint32_t> sizes(tree.size(), 1);
  for (std::uint32_t node = tree.size(); --node != 0;) {
    sizes[tree[node].caller] += sizes[node];
    walk_[positions[node]] = {node, tree[node].label, positions[node] + sizes[node]};
  }
}

std::vector<bool> Recursion::find(const NamedStacks::Labeller& function_of_label) const {
  std::vector<bool> is_recursive(walk_.size());
  ById<std::uint32_t> open_until;  // By function.
  for (std::uint32_t position = 1; position < walk_.size(); ++position) {
    const auto& [node, label, end] = walk_[position];
    auto& until = open_until[function_of_label(label)];
    if (position < until) is_recursive[node] = true;
    until = std::max(until, end);
  }
  return is_recursive;
}

}  // namespace perfhost::samples
