#pragma once

#include <algorithm>
#include <functional>
#include <memory>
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

  // Add all, then make room, and then any thread may fill in a path's frames.
  void reserve(std::size_t count) {
    starts_.reserve(count + 1);
    running_totals_.reserve(count + 1);
  }
  void add(std::uint32_t depth, const Weight& weight) {
    starts_.push_back(starts_.back() + depth);
    running_totals_.push_back(Weight(running_totals_.back()) += weight);
  }
  void make_room() { frames_ = std::make_unique_for_overwrite<std::uint32_t[]>(starts_.back()); }
  void fill(std::uint32_t path, std::span<const std::uint32_t> frames) {
    std::ranges::copy(frames, frames_.get() + starts_[path]);
  }

  std::span<const std::uint32_t> frames(std::uint32_t path) const {
    return {frames_.get() + starts_[path], frames_.get() + starts_[path + 1]};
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

  struct Fork {
    Weight weight;  // Of all its branches, wanted or not.
    std::vector<Branch> branches;
  };

  // Groups chains by their first function, which it takes off them. Chains that have ended drop
  // out. Each thread needs its own.
  class Splitter {
   public:
    explicit Splitter(const Paths& paths) : paths_(paths) {}

    // `least_period` says what a branch must weigh to be wanted, given what they all do.
    Fork split(std::span<const Chains> chains,
               const std::function<std::uint64_t(const Weight& all)>& least_period);

   private:
    struct Total {
      FrameName name;
      std::uint32_t branch;
      Weight weight;
    };

    const Paths& paths_;
    ById<std::uint32_t> indexes_{no_id};  // By name, among the totals.
    std::vector<Total> totals_;
    std::vector<std::pair<std::uint32_t, Chains>> pieces_;
  };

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
      // Most branches are short, so look near the start first.
      std::uint32_t reach = 1;
      while (reach < chains.end - first && is_alike(first + reach)) reach *= 4;
      const auto rest =
          std::views::iota(first + reach / 4 + 1, std::min(first + reach, chains.end));
      end = first + reach / 4 + 1 +
            static_cast<std::uint32_t>(std::ranges::partition_point(rest, is_alike) - rest.begin());
      if (frame != CallTree::root) visit(names_[frame], Chains{first, end, chains.depth + 1});
    }
  }

  std::vector<FrameName> names_;
  std::unique_ptr<std::uint32_t[]> frames_;
  std::vector<std::size_t> starts_{0};
  std::vector<Weight> running_totals_{Weight{}};
};

}  // namespace perfhost::grouping
