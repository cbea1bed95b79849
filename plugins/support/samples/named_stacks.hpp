#pragma once

#include <functional>
#include <perfhost/profile.hpp>
#include <string>

#include "support/call_tree.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::samples {

// A recording's stacks with inlined functions spelled out. The format labels each location, for
// example with Functions::at.
class NamedStacks : public CallTree {
 public:
  using Labeller = std::function<std::uint32_t(std::uint32_t location)>;
  enum class Inlines : std::uint8_t { expanded, left_to_the_labeller };

  NamedStacks(const Profile& profile, Labeller label, Inlines inlines = Inlines::expanded)
      : profile_(profile), label_(std::move(label)), inlines_(inlines) {}

  // The node of a sample, never the root. Its path ends at the sampled location, with or without a
  // stack, so that self costs are those of `report`. This names locations, so call it late, but
  // before `relabel`.
  std::uint32_t add(std::uint32_t stack, std::uint32_t location);
  std::vector<std::uint32_t> add(std::span<const StackSum> sums);

 private:
  struct Expansion {
    std::uint32_t first = 0;  // In labels_, outermost first.
    std::uint32_t count = 0;
  };

  std::uint32_t node_of_stack(std::uint32_t stack);
  std::uint32_t descend(std::uint32_t node, std::uint32_t location);
  Expansion expand(std::uint32_t location);

  Profile profile_;
  Labeller label_;
  Inlines inlines_;
  ById<std::uint32_t> by_stack_{no_id};
  ById<Expansion> expansions_;
  std::vector<std::uint32_t> labels_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> new_frames_;  // Stacks and locations.
};

// Each name's position in alphabetical order, for CallTree::preorder.
std::vector<std::uint32_t> alphabetical_ranks(std::span<const std::string> names);

}  // namespace perfhost::samples
