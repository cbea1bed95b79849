#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

namespace perfhost::capture {

// What a recording is told of things that were there before it began.
struct Synthesis {
  bool tasks = true;
  bool mappings = true;  // Of those tasks.
  bool cgroups = true;
  bool bpf_programs = true;
  bool repeats_at_end = false;                           // Of each file.
  std::size_t threads = 1;                               // That read procfs.
  std::optional<std::chrono::milliseconds> map_timeout;  // For each process.
};

}  // namespace perfhost::capture
