#include "support/samples/named_stacks.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace perfhost::samples {

std::uint32_t NamedStacks::add(std::uint32_t stack, std::uint32_t location) {
  if (stack == PERFHOST_NO_STACK) return descend(root, location);
  const auto top = profile_.frame(stack);
  if (top.location == location) return node_of_stack(stack);
  // A precise sample lies a little before the top of its stack. A stack may also lack the kernel.
  const bool is_same_call =
      profile_.location(top.location).symbol == profile_.location(location).symbol;
  return descend(node_of_stack(is_same_call ? top.caller : stack), location);
}

std::vector<std::uint32_t> NamedStacks::add(std::span<const StackSum> sums) {
  std::vector<std::uint32_t> leaves;
  leaves.reserve(sums.size());
  for (const auto& sum : sums) leaves.push_back(add(sum.stack, sum.location));
  return leaves;
}

std::uint32_t NamedStacks::node_of_stack(std::uint32_t stack) {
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

std::uint32_t NamedStacks::descend(std::uint32_t node, std::uint32_t location) {
  const auto [first, count] = expand(location);
  for (const std::uint32_t label : std::span(labels_).subspan(first, count)) {
    node = callee(node, label);
  }
  return node;
}

NamedStacks::Expansion NamedStacks::expand(std::uint32_t location) {
  if (const auto known = expansions_[location]; known.count != 0) return known;
  const auto levels =
      inlines_ == Inlines::expanded ? profile_.expand_inlines(location) : std::vector{location};
  const Expansion expansion{static_cast<std::uint32_t>(labels_.size()),
                            static_cast<std::uint32_t>(levels.size())};
  std::transform(levels.rbegin(), levels.rend(), std::back_inserter(labels_), std::ref(label_));
  return expansions_[location] = expansion;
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
