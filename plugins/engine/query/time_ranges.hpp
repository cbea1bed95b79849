#pragma once

#include <cstdint>
#include <vector>

#include "engine/perfdata/metadata.hpp"

namespace perfhost::query {

struct TimeRange {
  std::uint64_t first;
  std::uint64_t last;
};

// What --time says: "1.5,2 3," in seconds, or "0%-10%,10%/5" of the span of the samples.
// Throws UsageError.
std::vector<TimeRange> parse_time_ranges(std::string_view text, const perfdata::Metadata& metadata);

}  // namespace perfhost::query
