#pragma once

#include "choice.hpp"

namespace perfhost::timechart {

struct Style {
  std::uint32_t width = 1000;
  std::uint64_t shortest_call = 1'000'000;
  std::optional<std::uint64_t> highlighted_length;
  std::optional<std::string> highlighted_name;

  void declare(Options& options);
};

std::string draw_svg(const Chart& chart, const Lanes& lanes, const Profile& profile,
                     const Style& style);

}  // namespace perfhost::timechart
