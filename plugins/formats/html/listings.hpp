#pragma once

#include <map>

#include "support/samples/functions.hpp"
#include "support/samples/path_costs.hpp"

namespace perfhost::html {

// The lines of one file that have a cost in one function. What has no line is line 0 of no file.
struct Listing {
  struct Cost {
    std::uint64_t self = 0;
    std::uint64_t total = 0;
  };

  struct HotInstruction {
    std::uint32_t line;
    std::uint32_t location;
    std::uint64_t self;
    std::uint64_t address = 0;  // Once it has been decoded.
  };

  std::uint32_t event;
  std::uint32_t function;
  bool with_inlined;  // If not, inlined code is charged to the line that calls it.
  std::string path;
  std::uint32_t location;  // Any in that file.
  std::map<std::uint32_t, Cost> lines;
  std::vector<HotInstruction> instructions;  // The hottest first.
};

// For each event, lists the `count` functions of the most self cost and those of the most in total,
// with inlined functions apart and, if there are any, without. The labels of the tree are
// locations.
std::vector<Listing> list_hot_functions(const Profile& profile, samples::Functions& functions,
                                        const samples::NamedStacks& tree,
                                        std::vector<samples::PathCost> costs, std::size_t count);

}  // namespace perfhost::html
