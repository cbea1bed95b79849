#pragma once

#include "engine/query/recording.hpp"

namespace perfhost::rewrite {

struct Embedded {
  std::size_t files = 0;
  std::size_t addresses = 0;
  std::size_t bytes = 0;
};

enum class Extent : bool { all_files, files_without_build_ids };

// Stores in a recording what its samples need from the binaries of this machine. What it already
// holds is kept where they have less to give. It must be a perf.data that has not been read.
Embedded embed_symbols(query::Recording& recording, Extent extent = Extent::all_files,
                       bool warns = false);

}  // namespace perfhost::rewrite
