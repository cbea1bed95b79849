#pragma once

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

#include "engine/query/grouping/frame_names.hpp"
#include "support/call_tree.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::grouping {

// What remains of some consecutive paths after their first `depth` frames, which they share.
struct Chains {
  std::uint32_t first;
  std::uint32_t end;
  std::uint32_t depth;
};

// Distinct stacks with their weights, each in the order that the user reads it. A frame is a node
// of a call tree. Paths that start with the same frames must be added next to each other to be
// treated as one range: a call graph then costs a search a branch, however many paths it has.
class Paths {
 public:
  Paths() = default;
  explicit Paths(std::vector<FrameName> name_by_frame) : names_(std::move(name_by_frame)) {}

  void add(std::span<const std::uint32_t> frames, const Weight& weight) {
    frames_.insert(frames_.end(), frames.begin(), frames.end());
    starts_.push_back(frames_.size());
    running_totals_.push_back(Weight(running_totals_.back()) += weight);
  }

  std::span<const std::uint32_t> frames(std::uint32_t path) const {
    return std::span(frames_).subspan(starts_[path], starts_[path + 1] - starts_[path]);
  }
  FrameName name(std::uint32_t frame) const { return names_[frame]; }

  Weight weight(const Chains& chains) const {
    const auto& before = running_totals_[chains.first];
    const auto& after = running_totals_[chains.end];
    return {after.period - before.period, after.samples - before.samples};
  }

  struct Branch {
    FrameName name;
    Weight weight;
    std::vector<Chains> chains;
  };

  // Groups chains by their first function, which it takes off them. Chains that have ended drop
  // out.
  std::vector<Branch> split(std::span<const Chains> chains) const {
    std::vector<Branch> branches;
    for (const auto& range : chains) {
      for_each_branch(range, [&](FrameName name, const Chains& rest) {
        auto& index = branch_indexes_[name];
        if (index == no_id) {
          index = static_cast<std::uint32_t>(branches.size());
          branches.push_back({name});
        }
        branches[index].weight += weight(rest);
        branches[index].chains.push_back(rest);
      });
    }
    for (const auto& branch : branches) branch_indexes_[branch.name] = no_id;
    return branches;
  }

 private:
  // Visits each next frame with the chains that follow it. Chains that have ended drop out.
  void for_each_branch(const Chains& chains, auto visit) const {
    const auto next_frame = [&](std::uint32_t path) {
      const auto all = frames(path);
      return chains.depth < all.size() ? all[chains.depth] : CallTree::root;
    };
    for (std::uint32_t first = chains.first, end = 0; first != chains.end; first = end) {
      const auto frame = next_frame(first);
      const auto is_alike = [&](std::uint32_t path) { return next_frame(path) == frame; };
      const auto rest = std::views::iota(first, chains.end);
      end = is_alike(chains.end - 1) ? chains.end : *std::ranges::partition_point(rest, is_alike);
      if (frame != CallTree::root) visit(names_[frame], Chains{first, end, chains.depth + 1});
    }
  }

  mutable ById<std::uint32_t> branch_indexes_{no_id};  // By name. Scratch for split().
  std::vector<FrameName> names_;
  std::vector<std::uint32_t> frames_;
  std::vector<std::size_t> starts_{0};
  std::vector<Weight> running_totals_{Weight{}};
};

}  // namespace perfhost::grouping
