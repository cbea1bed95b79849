#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <perfhost/stored_profile.hpp>

#include "support/call_tree.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::windows {

// The sums of one window. They are kept by content, and so outlast the recordings that gave them.
class WindowSums {
 public:
  // Each gives the same number for the same thing, until `take`.
  std::uint32_t series(const Series& series);
  std::uint32_t frame(const StoredFrame& frame);
  std::uint32_t stack(std::span<const std::uint32_t> innermost_first);

  void add(std::uint32_t series, std::uint32_t stack, Weight weight);

  StoredProfile take() { return std::move(std::exchange(*this, {}).profile_); }

 private:
  StoredProfile profile_;
  std::map<Series, std::uint32_t> series_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> frames_;  // By the id of their content.
  CallTree tree_;
  Memo stacks_;  // By node.
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> sums_;
};

std::uint64_t count_samples(const StoredProfile& profile);

}  // namespace perfhost::windows
