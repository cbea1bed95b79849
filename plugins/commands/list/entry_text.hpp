// perf's layout of the list.
#pragma once

#include <span>

#include "entries.hpp"

namespace perfhost::listing {

struct Detail {
  bool summaries = true;
  bool descriptions = false;
  bool encodings = false;
};

// Metrics come last, under each of their groups if `by_group` is set.
std::string describe_entries(std::span<const Entry> entries, const Detail& detail, bool by_group);

}  // namespace perfhost::listing
