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

// Gives, by event and then node, each cost that is not zero. The root's is the event's whole.
// `leaves` has each sum's node.
std::vector<PathCost> path_costs(const CallTree& tree, std::span<const StackSum> sums,
                                 std::span<const std::uint32_t> leaves);
// The same, and it adds the sums' stacks to the tree, event by event.
std::vector<PathCost> path_costs(NamedStacks& tree, std::vector<StackSum> sums);

// Tells by node whether one of its callers is the same function. A function's inclusive cost is the
// sum over its other nodes.
class Recursion {
 public:
  explicit Recursion(const CallTree& tree);

  std::vector<bool> find(const NamedStacks::Labeller& function_of_label) const;

 private:
  struct Visit {
    std::uint32_t node;
    std::uint32_t label;
    std::uint32_t end;  // The position after its callees.
  };

  std::vector<Visit> walk_;  // Depth first.
};

}  // namespace perfhost::samples
