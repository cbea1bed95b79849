#pragma once

#include <array>
#include <boost/unordered/unordered_flat_set.hpp>
#include <utility>

#include "abi/sample_layout.hpp"

namespace perfhost::capture {

// Where samples and their stacks have been, closely enough to choose the files to cache. It does
// not follow processes, so code may be taken for sampled because another's at its address was.
class SampledCode {
 public:
  void note(kernel::Record sample, const kernel::SampleLayout& layout);
  void add(const SampledCode& more) {
    pages_.insert(more.pages_.begin(), more.pages_.end());
    with_stack_copies_.insert(more.with_stack_copies_.begin(), more.with_stack_copies_.end());
  }

  struct Range {
    std::int32_t pid;
    std::uint64_t start;
    std::uint64_t length;
  };
  bool touches(const Range& range);

 private:
  void note_address(std::uint64_t address) {
    const std::uint64_t page = address >> page_bits;
    if (std::exchange(recent_[page % recent_.size()], ~page) != ~page) pages_.insert(page);
  }

  static constexpr int page_bits = 12;

  boost::unordered_flat_set<std::uint64_t> pages_;
  std::array<std::uint64_t, 256> recent_{};  // Some of those, inverted.
  std::vector<std::uint64_t> sorted_pages_;
  // A stack copy is unwound later, so any file of its process may turn out to be on it.
  boost::unordered_flat_set<std::int32_t> with_stack_copies_;
};

}  // namespace perfhost::capture
