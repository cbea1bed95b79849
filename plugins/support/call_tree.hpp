#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "support/id_index.hpp"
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
    if (const NodeId known = find(caller, label); known != root) return known;
    // The nodes of a new stack get consecutive ids. One that follows its caller needs no index.
    if (caller + 1 != size()) index_.add(digest_of(caller, label), size());
    nodes_.push_back({caller, label});
    return NodeId(size() - 1);
  }

  // The root if there is none.
  NodeId find(NodeId caller, Label label) const {
    const Node node{caller, label};
    if (caller + 1 == size()) return root;
    if (nodes_[caller + 1] == node) return NodeId(caller + 1);
    const std::uint32_t found =
        index_.find(digest_of(caller, label), [&](std::uint32_t id) { return nodes_[id] == node; });
    return found != no_id ? NodeId(found) : root;
  }

  void prefetch(NodeId caller, Label label) const {
    __builtin_prefetch(nodes_.data() + caller + 1);
    index_.prefetch(digest_of(caller, label));
  }

  void reserve(std::size_t count) { nodes_.reserve(count); }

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
    constexpr std::size_t ahead = 12;
    for (std::size_t node = 1; node < theirs.size(); ++node) {
      if (node + ahead < theirs.size()) __builtin_prefetch(&ids[theirs[node + ahead].caller]);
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
  static std::uint64_t digest_of(NodeId caller, Label label) {
    return pack(caller, label) * golden_ratio;
  }

  std::vector<Node> nodes_{{root, Label(no_id)}};
  IdIndex index_;
  std::vector<Label> path_;
};

using CallTree = BasicCallTree<std::uint32_t, std::uint32_t>;

}  // namespace perfhost
