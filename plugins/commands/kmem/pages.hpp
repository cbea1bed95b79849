// The kernel's page allocator, which hands out 2^order pages at a time.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace perfhost::kmem {

constexpr std::uint32_t highest_order = 31;

// What tells rows apart.
struct PageKind {
  std::uint32_t site;  // The location of the caller.
  std::uint32_t order;
  std::int32_t migration_type;
  std::uint64_t flags;
  std::uint64_t frame = 0;  // The number of the first page, unless rows are by site.

  auto operator<=>(const PageKind&) const = default;
};

struct PageSums {
  std::uint64_t hits = 0;
  std::uint64_t pages = 0;

  void add(std::uint32_t order) {
    ++hits;
    pages += std::uint64_t{1} << order;
  }
};

struct PageRow {
  PageKind kind;
  PageSums sums;
};

struct PageTotals {
  PageSums requested;  // Those that failed too.
  PageSums freed;
  PageSums allocated_and_freed;
  PageSums only_allocated;
  PageSums only_freed;
  PageSums failed;
};

class Pages {
 public:
  void allocate(const PageKind& allocation);
  void fail(std::uint32_t order);
  void free(std::uint64_t frame, std::uint32_t order);

  PageTotals totals() const;
  // With `only_live`, of the pages that were not freed.
  std::vector<PageRow> rows(bool by_site, bool only_live) const;

 private:
  bool release(std::uint64_t frame);

  std::unordered_map<std::uint64_t, PageKind> live_;  // By frame.
  std::map<PageKind, PageSums> all_;
  PageTotals totals_;
};

}  // namespace perfhost::kmem
