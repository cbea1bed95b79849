#include "pages.hpp"

namespace perfhost::kmem {

void Pages::allocate(const PageKind& allocation) {
  release(allocation.frame);  // If it was in use, the recording lacks its release.
  live_.emplace(allocation.frame, allocation);
  all_[allocation].add(allocation.order);
  totals_.requested.add(allocation.order);
}

void Pages::fail(std::uint32_t order) {
  totals_.requested.add(order);
  totals_.failed.add(order);
}

void Pages::free(std::uint64_t frame, std::uint32_t order) {
  totals_.freed.add(order);
  if (!release(frame)) totals_.only_freed.add(order);
}

bool Pages::release(std::uint64_t frame) {
  const auto found = live_.extract(frame);
  if (found) totals_.allocated_and_freed.add(found.mapped().order);
  return !found.empty();
}

PageTotals Pages::totals() const {
  auto all = totals_;
  for (const auto& [frame, allocation] : live_) all.only_allocated.add(allocation.order);
  return all;
}

std::vector<PageRow> Pages::rows(bool by_site, bool only_live) const {
  std::map<PageKind, PageSums> sums;
  const auto add = [&](PageKind kind, std::uint64_t hits) {
    if (by_site) kind.frame = 0;
    auto& each = sums[kind];
    each.hits += hits;
    each.pages += hits << kind.order;
  };
  if (only_live) {
    for (const auto& [frame, allocation] : live_) add(allocation, 1);
  } else {
    for (const auto& [kind, each] : all_) add(kind, each.hits);
  }
  std::vector<PageRow> rows;
  rows.reserve(sums.size());
  for (const auto& [kind, each] : sums) rows.push_back({kind, each});
  return rows;
}

}  // namespace perfhost::kmem
