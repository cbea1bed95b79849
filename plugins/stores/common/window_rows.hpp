#pragma once

#include <cstdint>
#include <perfhost/stored_profile.hpp>
#include <vector>

#include "support/content_ids.hpp"

namespace perfhost::stores {

// A window as the rows that a store writes: each series once, and each of its stacks once.
struct WindowRows {
  struct Row {
    std::uint32_t stack;  // An index into the window's profile, as `series` is.
    std::uint64_t samples;
    std::uint64_t period;
  };

  struct Part {
    std::uint32_t series;
    std::vector<Row> rows = {};
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
  };

  // Throws if its times are out of range.
  explicit WindowRows(const Window& window);

  ContentIds ids;
  std::uint32_t start;  // In seconds, as `end` is.
  std::uint32_t end;
  std::vector<Part> parts;
};

}  // namespace perfhost::stores
