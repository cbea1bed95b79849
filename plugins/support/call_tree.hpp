#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "support/ids.hpp"

namespace perfhost {

// Stacks as a tree, in which callees with the same label are one node. A caller's id is always
// lower than its callees'.
template <typename NodeId, typename Label>
class BasicCallTree {
 public:
  struct Node {
    NodeId caller;
    Label label;

    bool operator==(const Node&) const = default;
  };

  static constexpr NodeId root{0};  // It stands for no frame, and has no label.

  NodeId callee(NodeId caller, Label label) {
    const Node node{caller, label};
    // The nodes of a new stack get consecutive ids. One that follows its caller needs no slot.
    const NodeId end(size());
    if (caller + 1 != end) {
      if (nodes_[caller + 1] == node) return NodeId(caller + 1);
      auto& slot = slot_for(node);
      if (slot != root) return slot;
      slot = end;
      ++used_slots_;
    }
    nodes_.push_back(node);
    if (2 * used_slots_ > slots_.size()) grow();
    return end;
  }

  const Node& operator[](NodeId node) const { return nodes_[node]; }
  std::span<const Node> nodes() const { return nodes_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }

  // The labels from the outermost frame to the node's own. The result lasts until the next call.
  std::span<const Label> path(NodeId node) {
    path_.clear();
    for (; node != root; node = nodes_[node].caller) path_.push_back(nodes_[node].label);
    std::ranges::reverse(path_);
    return path_;
  }

  // Adds another tree's stacks under new labels. Returns the node here of each of its nodes.
  std::vector<NodeId> merge(const auto& other, const auto& new_label) {
    const auto theirs = other.nodes();
    std::vector<NodeId> ids(theirs.size(), root);
    for (std::size_t node = 1; node < theirs.size(); ++node) {
      ids[node] = callee(ids[theirs[node].caller], new_label(theirs[node].label));
    }
    return ids;
  }

  // Gives each node a new label, and merges the callees that then have the same.
  std::vector<NodeId> relabel(const auto& new_label) {
    return merge(std::exchange(*this, {}), new_label);
  }

  // Each node's position in a depth-first walk. It takes callees by the rising rank of their
  // labels, or without ranks in the order of their ids.
  std::vector<std::uint32_t> preorder(std::span<const std::uint32_t> rank_of_label = {}) const {
    std::vector<std::uint32_t> sizes(size(), 1);
    for (std::uint32_t node = size(); --node != 0;) sizes[nodes_[node].caller] += sizes[node];
    std::vector<std::uint64_t> by_rank;
    for (std::uint32_t node = 1; node < size(); ++node) {
      const bool is_only_callee = sizes[nodes_[node].caller] == sizes[node] + 1;
      if (is_only_callee) continue;
      by_rank.push_back(pack(rank_of_label.empty() ? 0 : rank_of_label[nodes_[node].label], node));
    }
    if (!rank_of_label.empty()) std::ranges::sort(by_rank);

    // First each node's distance from its caller, and then from the root.
    std::vector<std::uint32_t> positions(size(), 1);
    std::vector<std::uint32_t> taken(size(), 1);
    for (const std::uint64_t entry : by_rank) {
      const auto node = static_cast<std::uint32_t>(entry);
      positions[node] = taken[nodes_[node].caller];
      taken[nodes_[node].caller] += sizes[node];
    }
    positions[0] = 0;
    for (std::uint32_t node = 1; node < size(); ++node)
      positions[node] += positions[nodes_[node].caller];
    return positions;
  }

 private:
  NodeId& slot_for(const Node& node) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = pack(node.caller, node.label) * golden_ratio >> std::countl_zero(mask);
    while (slots_[index] != root && nodes_[slots_[index]] != node) index = (index + 1) & mask;
    return slots_[index];
  }

  void grow() {
    slots_.assign(4 * slots_.size(), root);
    for (std::uint32_t node = 1; node < size(); ++node) {
      if (nodes_[node].caller + 1 != node) slot_for(nodes_[node]) = NodeId(node);
    }
  }

  std::vector<Node> nodes_{{root, Label(no_id)}};
  // A hash table of ids alone: a quarter of the size of a map, so it mostly stays in the cache.
  std::vector<NodeId> slots_ = std::vector<NodeId>(1024);
  std::size_t used_slots_ = 0;
  std::vector<Label> path_;
};

using CallTree = BasicCallTree<std::uint32_t, std::uint32_t>;

}  // namespace perfhost
