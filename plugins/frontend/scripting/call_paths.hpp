#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "frontend/scripting/functions.hpp"

namespace perfhost::script {

// The tree of calls behind call_path_table. A path gets its row when it is first referred to.
class CallPaths {
 public:
  using Path = std::uint32_t;
  static constexpr Path root = 0;

  // A function's row, or else an address.
  struct Step {
    std::uint64_t symbol = 0;
    std::uint64_t address = 0;
    bool in_kernel = false;
  };

  explicit CallPaths(Functions& functions) : functions_(functions) {}

  Path extend(Path caller, Step step) {
    if (step.symbol != 0) step.address = 0;
    const auto [entry, is_new] =
        paths_.try_emplace({caller, {step.symbol, step.address}}, static_cast<Path>(nodes_.size()));
    if (is_new) nodes_.push_back({caller, step});
    return entry->second;
  }

  Path caller_of(Path path) const { return nodes_[path].caller; }
  const Step& last_step(Path path) const { return nodes_[path].step; }

  std::uint64_t row_of(Path path) {
    std::vector<Path> missing;
    for (Path each = path; nodes_[each].row == 0; each = caller_of(each)) {
      missing.push_back(each);
      if (each == root) break;
    }
    for (; !missing.empty(); missing.pop_back()) {
      auto& node = nodes_[missing.back()];
      const std::uint64_t caller = nodes_[node.caller].row;
      node.row = ++last_row_;
      functions_.call("call_path_table", {node.row, caller, node.step.symbol,
                                          static_cast<std::int64_t>(node.step.address)});
    }
    return nodes_[path].row;
  }

 private:
  struct Node {
    Path caller = root;
    Step step;
    std::uint64_t row = 0;
  };

  Functions& functions_;
  std::vector<Node> nodes_{1};
  boost::unordered_flat_map<std::pair<Path, std::pair<std::uint64_t, std::uint64_t>>, Path> paths_;
  std::uint64_t last_row_ = 0;
};

}  // namespace perfhost::script
