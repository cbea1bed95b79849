#include "engine/query/grouping/paths.hpp"

namespace perfhost::grouping {

Paths::Fork Paths::Splitter::split(
    std::span<const Chains> chains,
    const std::function<std::uint64_t(const Weight&)>& least_period) {
  Fork fork;
  totals_.clear();
  pieces_.clear();
  for (const auto& range : chains) {
    paths_.for_each_branch(range, [&](FrameName name, const Chains& rest) {
      auto& index = indexes_[name];
      if (index >= totals_.size() || totals_[index].name != name) {
        index = static_cast<std::uint32_t>(totals_.size());
        totals_.push_back({name, no_id});
      }
      totals_[index].weight += paths_.weight(rest);
      fork.weight += paths_.weight(rest);
      pieces_.emplace_back(index, rest);
    });
  }
  const std::uint64_t least = least_period(fork.weight);
  for (auto& [name, branch, weight] : totals_) {
    if (weight.period < least) continue;
    branch = static_cast<std::uint32_t>(fork.branches.size());
    fork.branches.push_back({name, weight});
  }
  for (const auto& [index, rest] : pieces_) {
    if (const std::uint32_t branch = totals_[index].branch; branch != no_id)
      fork.branches[branch].chains.push_back(rest);
  }
  return fork;
}

}  // namespace perfhost::grouping
