#include "engine/capture/output/sampled_code.hpp"

#include <algorithm>

namespace perfhost::capture {

void SampledCode::note(kernel::Record sample, const kernel::SampleLayout& layout) {
  note_address(layout.ip(sample));
  if (!layout.has_tail()) return;
  const auto tail = layout.tail(sample);
  for (std::size_t index = 0; index < tail.call_chain.size(); ++index) {
    if (tail.call_chain[index] < PERF_CONTEXT_MAX) note_address(tail.call_chain[index]);
  }
  for (std::size_t index = 0; index < tail.branches.size(); index += 3) {
    note_address(tail.branches[index]);
    note_address(tail.branches[index + 1]);
  }
  if (!tail.user_stack.empty()) with_stack_copies_.insert(layout.head(sample).pid);
}

bool SampledCode::touches(const Range& range) {
  if (with_stack_copies_.contains(range.pid)) return true;
  if (sorted_pages_.size() != pages_.size()) {
    sorted_pages_.assign(pages_.begin(), pages_.end());
    std::ranges::sort(sorted_pages_);
  }
  const std::uint64_t first = range.start >> page_bits;
  const auto page = std::ranges::lower_bound(sorted_pages_, first);
  return page != sorted_pages_.end() && (*page - first) << page_bits < range.length;
}

}  // namespace perfhost::capture
