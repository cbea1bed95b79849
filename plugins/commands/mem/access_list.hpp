#pragma once

#include <perfhost/analysis.hpp>

#include "access_options.hpp"

namespace perfhost::mem {

struct ListStyle {
  AccessOptions accesses;
  std::string separator;
  bool hides_unresolved = false;
};

// A line for each sample, in time order.
void print_accesses(Recording& recording, const ListStyle& style);

}  // namespace perfhost::mem
