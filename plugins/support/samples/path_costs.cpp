#include "support/samples/path_costs.hpp"

#include <algorithm>

namespace perfhost::samples {

std::vector<PathCost> path_costs(NamedStacks& tree, std::vector<StackSum> sums) {
  std::ranges::stable_sort(sums, {}, &StackSum::event);
  std::vector<PathCost> all;
  for (auto sum = sums.begin(); sum != sums.end();) {
    const std::uint32_t event = sum->event;
    ById<Weight> self;
    for (; sum != sums.end() && sum->event == event; ++sum) {
      self[tree.add(sum->stack, sum->location)] += sum->weight;
    }
    auto totals = self.values();
    totals.resize(tree.size());
    for (std::uint32_t node = tree.size(); --node != CallTree::root;) {
      totals[tree[node].caller] += totals[node];
    }
    for (std::uint32_t node = 0; node < tree.size(); ++node) {
      if (totals[node].samples != 0) all.push_back({event, node, self[node], totals[node]});
    }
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
