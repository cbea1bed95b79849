#pragma once

#include <optional>

#include "samples/functions.hpp"
#include "samples/path_costs.hpp"

namespace perfhost::html {

// The lines of one file that have a cost in one function, and a few around them.
struct Listing {
  struct Line {
    std::uint32_t number;
    std::uint64_t self = 0;
    std::uint64_t total = 0;
    std::optional<std::string> text;  // Nothing if the file is not here.
  };

  std::uint32_t event;
  std::uint32_t function;
  std::string path;
  std::vector<Line> lines;
};

// For each event, lists the `count` functions of the most self cost and those of the most in total.
// The labels of the tree are locations.
std::vector<Listing> list_hot_functions(const Profile& profile, samples::Functions& functions,
                                        const samples::CallTree& tree,
                                        std::span<const samples::PathCost> costs,
                                        std::size_t count);

}  // namespace perfhost::html
