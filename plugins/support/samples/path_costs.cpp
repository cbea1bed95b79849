#include "support/samples/path_costs.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace perfhost::samples {

std::vector<PathCost> path_costs(NamedStacks& tree, std::vector<StackSum> sums) {
  std::ranges::stable_sort(sums, {}, &StackSum::event);
  std::vector<PathCost> all;
  ById<PathCost> costs;
  std::vector<std::uint32_t> nodes;  // Those of one event, which may be few of the tree's.
  for (auto sum = sums.begin(); sum != sums.end(); nodes.clear()) {
    const std::uint32_t event = sum->event;
    for (; sum != sums.end() && sum->event == event; ++sum) {
      const std::uint32_t leaf = tree.add(sum->stack, sum->location);
      costs[leaf].self += sum->weight;

      for (auto node = leaf; std::exchange(costs[node].node, node) == no_id;
           node = tree[node].caller) {
        nodes.push_back(node);
        if (node == CallTree::root) break;
      }
    }
    std::ranges::sort(nodes);
    for (const std::uint32_t node : std::views::reverse(nodes)) {
      costs[node].event = event;
      costs[node].total += costs[node].self;
      if (node != CallTree::root) costs[tree[node].caller].total += costs[node].total;
    }
    for (const std::uint32_t node : nodes) all.push_back(std::exchange(costs[node], {}));
  }
  return all;
}

std::vector<bool> find_recursion(const NamedStacks& tree,
                                 const NamedStacks::Labeller& function_of_label) {
  std::vector<std::uint32_t> first_child(tree.size(), no_id);
  std::vector<std::uint32_t> next_sibling(tree.size(), no_id);
  for (std::uint32_t node = 1; node < tree.size(); ++node) {
    next_sibling[node] = std::exchange(first_child[tree[node].caller], node);
  }
  std::vector<bool> is_recursive(tree.size());
  ById<std::uint32_t> open_calls;
  for (std::uint32_t node = CallTree::root;;) {
    if (const std::uint32_t child = first_child[node]; child != no_id) {
      first_child[node] = next_sibling[child];
      is_recursive[child] = open_calls[function_of_label(tree[child].label)]++ != 0;
      node = child;
    } else if (node != CallTree::root) {
      --open_calls[function_of_label(tree[node].label)];
      node = tree[node].caller;
    } else {
      return is_recursive;
    }
  }
}

}  // namespace perfhost::samples
