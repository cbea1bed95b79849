#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <perfhost/profile.hpp>

#include "support/ids.hpp"

namespace perfhost::samples {

// A recording's stacks as a tree, with inlined functions spelled out. The format labels each
// location, for example with Functions::at, and callees with the same label are one node.
class CallTree {
 public:
  struct Node {
    std::uint32_t parent;  // Lower than the node's own id.
    std::uint32_t label;
  };
  using Labeller = std::function<std::uint32_t(std::uint32_t location)>;

  static constexpr std::uint32_t root = 0;  // It stands for no frame, and has no label.

  enum class Inlines : std::uint8_t { expanded, left_to_the_labeller };

  CallTree(const Profile& profile, Labeller label, Inlines inlines = Inlines::expanded)
      : profile_(profile), label_(std::move(label)), inlines_(inlines) {}

  // The node of a sample, never the root. Its path ends at the sampled location, with or without a
  // stack, so that self costs are those of `report`. This names locations: call it last.
  std::uint32_t add(std::uint32_t stack, std::uint32_t location);

  // Gives each node a new label, and merges the callees that then have the same. Returns the new id
  // of each node. Nothing can be added afterwards.
  std::vector<std::uint32_t> relabel(std::span<const std::uint32_t> labels);

  const Node& operator[](std::uint32_t node) const { return nodes_[node]; }
  std::span<const Node> nodes() const { return nodes_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }

  // The labels from the outermost frame to the node's own. The result lasts until the next call.
  std::span<const std::uint32_t> path(std::uint32_t node);

  // Each node's position in a depth-first walk that takes callees by rising rank of their labels.
  std::vector<std::uint32_t> preorder(std::span<const std::uint32_t> rank_of_label) const;

 private:
  struct Expansion {
    std::uint32_t first = 0;  // In labels_, outermost first.
    std::uint32_t count = 0;
  };

  std::uint32_t node_of_stack(std::uint32_t stack);
  std::uint32_t child_of(std::uint32_t node, std::uint32_t label);
  std::uint32_t descend(std::uint32_t node, std::uint32_t location);
  Expansion expand(std::uint32_t location);

  Profile profile_;
  Labeller label_;
  Inlines inlines_;
  std::vector<Node> nodes_{{root, no_id}};
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> children_;
  ById<std::uint32_t> by_stack_{no_id};
  ById<Expansion> expansions_;
  std::vector<std::uint32_t> labels_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> new_frames_;  // Stacks and locations.
  std::vector<std::uint32_t> path_;
};

// Each name's position in alphabetical order, for CallTree::preorder.
std::vector<std::uint32_t> alphabetical_ranks(std::span<const std::string> names);

}  // namespace perfhost::samples
