// For the formats whose frames have a name, and no place for a line.
#pragma once

#include <perfhost/format.hpp>

#include "support/samples/functions.hpp"

namespace perfhost::samples {

constexpr auto line_option = option(PERFHOST_FORMAT_1, "line-frames", "",
                                    "Make each source line a frame of its own, in a flame graph");

inline Functions::Lines lines_wanted(const Host& host) {
  return host.flag("line-frames") ? Functions::Lines::apart : Functions::Lines::merged;
}

}  // namespace perfhost::samples
