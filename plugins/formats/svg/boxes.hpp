#pragma once

#include "support/samples/functions.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::svg {

struct Box {
  std::string name;
  std::string_view kind;
  std::size_t depth;
  std::uint64_t start;  // The events to its left.
  Weight weight;
  std::string_view source;  // The file of a function that an unwinder added.
};

// The boxes that are wide enough to see, the root last. Under the root are threads' names, and
// under those functions, in alphabetical order.
std::vector<Box> make_boxes(const Profile& profile, const std::vector<StackSum>& sums,
                            samples::Functions::Lines lines);

}  // namespace perfhost::svg
