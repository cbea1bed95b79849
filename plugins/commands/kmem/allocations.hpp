#pragma once

#include <perfhost/analysis.hpp>

#include "pages.hpp"
#include "slab.hpp"
#include "support/units.hpp"

namespace perfhost::kmem {

struct Allocators {
  bool slab = false;
  bool pages = false;

  void declare(Options& options, std::string_view verb, std::string_view usual);
};

// What a recording says of the kernel's memory.
struct Allocations {
  std::optional<Slab> slab;
  std::optional<Pages> pages;
  std::uint64_t page_size = 4096;
  std::map<std::uint64_t, std::string> flag_names;  // As the kernel prints them.
  std::map<std::uint64_t, std::string> slab_sites;  // By address.
  std::map<std::uint32_t, std::string> page_sites;  // By PageKind::site.
};

// Reads the allocators that are asked for, which must be there, or else all that are.
// With `raw_sites`, call sites are addresses.
Allocations read_allocations(Recording& recording, Allocators wanted, Range times, bool raw_sites);

}  // namespace perfhost::kmem
