// The kernel's small objects: kmalloc and its caches.
#pragma once

#include <map>
#include <optional>
#include <perfhost/profile.hpp>
#include <unordered_map>

namespace perfhost::kmem {

struct SlabAllocation {
  std::uint64_t site;  // The return address in the caller.
  std::uint64_t pointer;
  std::uint64_t requested;
  std::uint64_t allocated;
  std::int32_t cpu;
  bool is_of_other_node;
};

struct SlabSums {
  std::uint64_t hits = 0;
  std::uint64_t requested = 0;
  std::uint64_t allocated = 0;
  std::uint64_t live = 0;       // Bytes that were not freed.
  std::uint64_t pingpongs = 0;  // Objects that another CPU freed.

  void add(const SlabAllocation& allocation);
};

struct SlabRow {
  std::uint64_t address;  // Of the call site or the object.
  SlabSums sums;
};

class Slab {
 public:
  void allocate(const SlabAllocation& allocation);
  void free(std::uint64_t pointer, std::int32_t cpu);

  const SlabSums& totals() const { return totals_; }
  std::uint64_t failures() const { return failures_; }
  std::uint64_t of_other_nodes() const { return of_other_nodes_; }

  // With `only_live`, of the objects that were not freed.
  std::vector<SlabRow> rows(bool by_site, bool only_live) const;

 private:
  void release(std::uint64_t pointer, std::optional<std::int32_t> cpu);

  std::unordered_map<std::uint64_t, SlabAllocation> live_;  // By pointer.
  std::unordered_map<std::uint64_t, SlabSums> by_site_;
  std::unordered_map<std::uint64_t, SlabSums> by_pointer_;
  SlabSums totals_;
  std::uint64_t failures_ = 0;
  std::uint64_t of_other_nodes_ = 0;
};

}  // namespace perfhost::kmem
