#pragma once

#include "support/samples/named_stacks.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::samples {

struct PathCost {
  std::uint32_t event = 0;
  std::uint32_t node = no_id;
  Weight self;
  Weight total;  // With all that it calls.
};

// Adds the sums' stacks to the tree. Gives, by event and then node, each cost that is not zero.
// The root's is the event's whole.
std::vector<PathCost> path_costs(NamedStacks& tree, std::vector<StackSum> sums);

// By node: whether one of its callers is the same function. A function's inclusive cost is the sum
// over its other nodes.
std::vector<bool> find_recursion(const NamedStacks& tree,
                                 const NamedStacks::Labeller& function_of_label);

}  // namespace perfhost::samples
