#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "abi/sample_layout.hpp"

namespace perfhost::capture {

// Where samples and their stacks have been, closely enough to choose the files to cache. It does
// not follow processes, so code may be taken for sampled because another's at its address was.
class SampledCode {
 public:
  void note(kernel::Record sample, const kernel::SampleLayout& layout);

  struct Range {
    std::int32_t pid;
    std::uint64_t start;
    std::uint64_t length;
  };
  bool touches(const Range& range);

 private:
  void note_address(std::uint64_t address) { pages_.insert(address >> page_bits); }

  static constexpr int page_bits = 12;

  boost::unordered_flat_set<std::uint64_t> pages_;
  std::vector<std::uint64_t> sorted_pages_;
  // A stack copy is unwound later, so any file of its process may turn out to be on it.
  boost::unordered_flat_set<std::int32_t> with_stack_copies_;
};

}  // namespace perfhost::capture
