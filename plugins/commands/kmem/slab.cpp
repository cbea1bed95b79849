#include "slab.hpp"

namespace perfhost::kmem {

void SlabSums::add(const SlabAllocation& allocation) {
  ++hits;
  requested += allocation.requested;
  allocated += allocation.allocated;
  live += allocation.allocated;
}

void Slab::allocate(const SlabAllocation& allocation) {
  if (allocation.pointer == 0) {
    ++failures_;
    return;
  }
  // An address that comes again was freed, in bulk or by RCU, which have no tracepoint.
  release(allocation.pointer, std::nullopt);
  live_.emplace(allocation.pointer, allocation);
  for (auto* sums : {&totals_, &by_site_[allocation.site], &by_pointer_[allocation.pointer]})
    sums->add(allocation);
  if (allocation.is_of_other_node) ++of_other_nodes_;
}

void Slab::free(std::uint64_t pointer, std::int32_t cpu) { release(pointer, cpu); }

void Slab::release(std::uint64_t pointer, std::optional<std::int32_t> cpu) {
  const auto found = live_.extract(pointer);
  if (!found) return;
  const auto& allocation = found.mapped();
  for (auto* sums : {&totals_, &by_site_[allocation.site], &by_pointer_[pointer]}) {
    sums->live -= allocation.allocated;
    if (cpu && *cpu != allocation.cpu) ++sums->pingpongs;
  }
}

std::vector<SlabRow> Slab::rows(bool by_site, bool only_live) const {
  std::map<std::uint64_t, SlabSums> sums;
  if (only_live) {
    for (const auto& [pointer, allocation] : live_)
      sums[by_site ? allocation.site : pointer].add(allocation);
  } else {
    const auto& all = by_site ? by_site_ : by_pointer_;
    sums.insert(all.begin(), all.end());
  }
  std::vector<SlabRow> rows;
  rows.reserve(sums.size());
  for (const auto& [address, each] : sums) rows.push_back({address, each});
  return rows;
}

}  // namespace perfhost::kmem
