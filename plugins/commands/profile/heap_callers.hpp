#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/query/recording.hpp"

namespace perfhost::profiling {

// Finds the frame of a stack that an allocation is charged to: the innermost that is not the
// allocator's, the C library's or a standard container's.
class Callers {
 public:
  // It must give stacks as they were recorded: with a runtime's frames, and without inlined ones.
  explicit Callers(query::Recording& recording) : recording_(recording) {}

  // How many frames lie inside that one.
  std::uint32_t depth_in(StackId stack);

 private:
  enum class Owner : std::uint8_t { allocator, standard_library, program };

  Owner owner_of(LocationId location);
  std::uint32_t find_depth(StackId stack);

  query::Recording& recording_;
  boost::unordered_flat_map<StackId, std::uint32_t> depths_;
};

}  // namespace perfhost::profiling
