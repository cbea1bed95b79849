#include "support/call_tree.hpp"

#include <algorithm>
#include <numeric>

namespace perfhost::samples {

std::uint32_t CallTree::add(std::uint32_t stack, std::uint32_t location) {
  if (stack == PERFHOST_NO_STACK) return descend(root, location);
  const auto top = profile_.frame(stack);
  if (top.location == location) return node_of_stack(stack);
  // A precise sample lies a little before the top of its stack. A stack may also lack the kernel.
  const bool is_same_call =
      profile_.location(top.location).symbol == profile_.location(location).symbol;
  return descend(node_of_stack(is_same_call ? top.caller : stack), location);
}

std::uint32_t CallTree::node_of_stack(std::uint32_t stack) {
  new_frames_.clear();
  while (stack != PERFHOST_NO_STACK && by_stack_[stack] == no_id) {
    const auto frame = profile_.frame(stack);
    new_frames_.emplace_back(std::exchange(stack, frame.caller), frame.location);
  }
  std::uint32_t node = stack == PERFHOST_NO_STACK ? root : by_stack_[stack];
  for (std::size_t index = new_frames_.size(); index-- != 0;) {
    const auto [id, location] = new_frames_[index];
    by_stack_[id] = node = descend(node, location);
  }
  return node;
}

inline std::uint32_t CallTree::child_of(std::uint32_t node, std::uint32_t label) {
  // The nodes of a new path get consecutive ids. One that follows its parent is not in the map.
  const std::uint32_t next = node + 1;
  if (next == size()) {
    nodes_.push_back({node, label});
    return next;
  }
  if (nodes_[next].parent == node && nodes_[next].label == label) return next;
  const auto [entry, is_new] = children_.try_emplace(pack(node, label), size());
  if (is_new) nodes_.push_back({node, label});
  return entry->second;
}

std::uint32_t CallTree::descend(std::uint32_t node, std::uint32_t location) {
  const auto [first, count] = expand(location);
  for (const std::uint32_t label : std::span(labels_).subspan(first, count)) {
    node = child_of(node, label);
  }
  return node;
}

std::vector<std::uint32_t> CallTree::relabel(std::span<const std::uint32_t> labels) {
  const auto old = std::exchange(nodes_, {{root, no_id}});
  children_.clear();
  nodes_.reserve(old.size());
  std::vector<std::uint32_t> ids(old.size(), root);
  for (std::size_t node = 1; node < old.size(); ++node) {
    ids[node] = child_of(ids[old[node].parent], labels[old[node].label]);
  }
  return ids;
}

CallTree::Expansion CallTree::expand(std::uint32_t location) {
  if (const auto known = expansions_[location]; known.count != 0) return known;
  const auto levels =
      inlines_ == Inlines::expanded ? profile_.expand_inlines(location) : std::vector{location};
  const Expansion expansion{static_cast<std::uint32_t>(labels_.size()),
                            static_cast<std::uint32_t>(levels.size())};
  std::transform(levels.rbegin(), levels.rend(), std::back_inserter(labels_), std::ref(label_));
  return expansions_[location] = expansion;
}

std::span<const std::uint32_t> CallTree::path(std::uint32_t node) {
  path_.clear();
  for (; node != root; node = nodes_[node].parent) path_.push_back(nodes_[node].label);
  std::ranges::reverse(path_);
  return path_;
}

std::vector<std::uint32_t> CallTree::preorder(std::span<const std::uint32_t> rank_of_label) const {
  std::vector<std::uint32_t> sizes(size(), 1);
  for (std::uint32_t node = size(); --node != root;) sizes[nodes_[node].parent] += sizes[node];

  std::vector<std::uint64_t> by_rank;
  by_rank.reserve(size());
  for (std::uint32_t node = 1; node < size(); ++node) {
    const bool is_only_child = sizes[nodes_[node].parent] == sizes[node] + 1;
    if (!is_only_child) by_rank.push_back(pack(rank_of_label[nodes_[node].label], node));
  }
  std::ranges::sort(by_rank);

  // First each node's distance from its parent, and then from the root.
  std::vector<std::uint32_t> positions(size(), 1);
  std::vector<std::uint32_t> taken(size(), 1);
  for (const std::uint64_t entry : by_rank) {
    const auto node = static_cast<std::uint32_t>(entry);
    positions[node] = taken[nodes_[node].parent];
    taken[nodes_[node].parent] += sizes[node];
  }
  positions[root] = 0;
  for (std::uint32_t node = 1; node < size(); ++node) {
    positions[node] += positions[nodes_[node].parent];
  }
  return positions;
}

std::vector<std::uint32_t> alphabetical_ranks(std::span<const std::string> names) {
  std::vector<std::uint32_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t id) { return std::string_view(names[id]); });
  std::vector<std::uint32_t> ranks(names.size());
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

}  // namespace perfhost::samples
