#include "engine/model/address_space.hpp"

#include <random>
#include <utility>

namespace perfhost::model {

// A treap: a search tree by start, which random priorities keep balanced. A change copies the nodes
// on its path that another space has too.
struct AddressSpace::Node {
  using Tree = std::shared_ptr<Node>;

  static Tree of(const Mapping& mapping) {
    // No recording can foresee the priorities, and so none can make the tree deep.
    thread_local std::minstd_rand priorities(std::random_device{}());
    return std::make_shared<Node>(Node{mapping, priorities()});
  }

  static Node& own(Tree& tree) {
    if (tree.use_count() != 1) tree = std::make_shared<Node>(*tree);
    return *tree;
  }

  // Those that start below the address, and the rest.
  static std::pair<Tree, Tree> split(Tree tree, std::uint64_t address) {
    std::pair<Tree, Tree> parts;
    for (auto *lower = &parts.first, *higher = &parts.second; tree;) {
      auto& node = own(tree);
      auto*& end = node.mapping.start < address ? lower : higher;
      auto* next = node.mapping.start < address ? &node.higher : &node.lower;
      *end = std::exchange(tree, std::exchange(*next, nullptr));
      end = next;
    }
    return parts;
  }

  static Tree join(Tree lower, Tree higher) {
    if (!lower || !higher) return lower ? std::move(lower) : std::move(higher);
    if (lower->priority > higher->priority) {
      auto& top = own(lower);
      top.higher = join(std::move(top.higher), std::move(higher));
      return lower;
    }
    auto& top = own(higher);
    top.lower = join(std::move(lower), std::move(top.lower));
    return higher;
  }

  static void for_each(const Tree& tree, const std::function<void(const Mapping&)>& visit) {
    if (!tree) return;
    for_each(tree->lower, visit);
    visit(tree->mapping);
    for_each(tree->higher, visit);
  }

  Mapping mapping;
  std::uint_fast32_t priority;
  Tree lower = {};
  Tree higher = {};
};

void AddressSpace::map(std::uint64_t start, Mapping mapping) {
  const std::uint64_t end = mapping.end;
  if (end <= start) return;
  const auto* first = find(start);
  const auto* last = find(end - 1);
  auto head = first != nullptr && first->start < start ? Node::of(*first) : nullptr;
  auto tail = last != nullptr && last->end > end ? Node::of(*last) : nullptr;

  auto [lower, rest] = Node::split(std::move(root_), head ? head->mapping.start : start);
  auto higher = Node::split(std::move(rest), end).second;
  if (head) head->mapping.end = start;
  if (tail) tail->mapping.start = end;
  mapping.start = start;
  mapping.length = end - start;
  auto middle =
      Node::join(std::move(head), mapping.file != unknown_file ? Node::of(mapping) : nullptr);
  middle = Node::join(std::move(middle), std::move(tail));
  root_ = Node::join(Node::join(std::move(lower), std::move(middle)), std::move(higher));
}

void AddressSpace::unmap(std::uint64_t start, std::uint64_t end) { map(start, {.end = end}); }

const Mapping* AddressSpace::last_from(std::uint64_t address) const {
  const Mapping* last = nullptr;
  for (const Node* node = root_.get(); node != nullptr;) {
    const bool starts_by_then = node->mapping.start <= address;
    if (starts_by_then) last = &node->mapping;
    node = (starts_by_then ? node->higher : node->lower).get();
  }
  return last;
}

void AddressSpace::for_each(const std::function<void(const Mapping&)>& visit) const {
  Node::for_each(root_, visit);
}

}  // namespace perfhost::model
