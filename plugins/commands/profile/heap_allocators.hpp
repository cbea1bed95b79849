// Finds the files that define malloc.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/file_descriptor.hpp"
#include "system/machine.hpp"

namespace perfhost::profiling {

// How the names of the libraries that we preload start.
constexpr std::string_view preloaded_library_stem = "libperfhost-heap";

struct AllocatorFunction {
  static constexpr int none = -1;

  std::string_view name;
  // Which argument is each of these.
  int size = none;
  int count = none;
  int freed = none;
  bool returns_address = true;
};

struct Allocator {
  kernel::FileDescriptor file;
  std::map<std::uint64_t, AllocatorFunction> functions;  // By their offsets in it.
};

// Throws Error if there is none.
std::vector<Allocator> allocators_of_processes(const kernel::Machine& machine,
                                               std::span<const int> pids);

// None if a preloaded library can take the calls of the command's program. Throws Error if neither
// that nor a probe can.
std::vector<Allocator> allocators_beyond_preloading(const std::string& command);

// Whether it is linked with, or will preload, a library that is named like an allocator.
bool has_allocator_library(const std::string& command);

}  // namespace perfhost::profiling
