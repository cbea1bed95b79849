#include "engine/sources/records/stack_interner.hpp"

namespace perfhost::sources {

using model::CatalogDraft;

void StackInterner::add(std::span<const LocationId> frames) {
  const auto first = static_cast<std::uint32_t>(frames_.size());
  frames_.insert(frames_.end(), frames.begin(), frames.end());
  if (!frames.empty()) active_.push_back(static_cast<std::uint32_t>(walks_.size()));
  walks_.push_back({first, static_cast<std::uint32_t>(frames_.size())});
}

void StackInterner::step(const model::StackTree& tree) {
  model::StackTree::Node last{StackId::none(), LocationId::none()};
  StackId found = no_stack;
  std::size_t kept = 0;
  for (const std::uint32_t index : active_) {
    auto& [first, end] = walks_[index];
    const model::StackTree::Node next{stacks_[index], frames_[end - 1]};
    // Near the root, most are alike.
    if (next != last)
      found = CatalogDraft::is_draft(next.label) ? no_stack : tree.find(next.caller, next.label);
    last = next;
    if (found == no_stack) continue;
    stacks_[index] = found;
    if (--end == first) continue;
    tree.prefetch(found, frames_[end - 1]);
    active_[kept++] = index;
  }
  active_.resize(kept);
}

std::span<const StackId> StackInterner::finish(CatalogDraft& draft) {
  stacks_.assign(walks_.size(), no_stack);
  while (!active_.empty()) step(draft.catalog().stacks);
  for (std::size_t index = 0; index < walks_.size(); ++index) {
    for (auto [first, end] = walks_[index]; end != first; --end) {
      stacks_[index] = draft.add_callee(stacks_[index], frames_[end - 1]);
    }
  }
  frames_.clear();
  walks_.clear();
  return stacks_;
}

}  // namespace perfhost::sources
