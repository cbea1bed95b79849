#pragma once

#include <perfhost/table_builder.hpp>

#include "allocations.hpp"

namespace perfhost::kmem {

// A table of call sites, or of single objects and pages.
struct Listing {
  bool by_site;
  bool is_shown = false;
  std::vector<std::string> keys = {};  // Each allocator heeds those that it has.
  std::size_t most_rows = SIZE_MAX;
};

// Throws for a key that no table has.
std::vector<std::string> parse_keys(std::string_view list);

TableBuilder slab_table(const Slab& slab, const Allocations& all, const Listing& listing,
                        bool only_live);
TableBuilder page_table(const Pages& pages, const Allocations& all, const Listing& listing,
                        bool only_live);

std::string migration_type_name(std::int32_t type);

}  // namespace perfhost::kmem
