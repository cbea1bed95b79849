// The totals of each allocator: in perf's words for people, and as a table for programs.
#pragma once

#include <perfhost/table_builder.hpp>

#include "allocations.hpp"

namespace perfhost::kmem {

std::string slab_summary_text(const Slab& slab);
TableBuilder slab_summary_table(const Slab& slab);

std::string page_summary_text(const Pages& pages, std::uint64_t page_size, bool only_live);
TableBuilder page_summary_table(const Pages& pages, std::uint64_t page_size);

}  // namespace perfhost::kmem
