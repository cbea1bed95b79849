#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "support/units.hpp"

namespace perfhost::query {

// What --time says: "1.5,2 3," in seconds, or "0%-10%,10%/5" of the span of the samples.
// Throws UsageError.
std::vector<Range> parse_time_ranges(std::string_view text, std::optional<Range> whole);

}  // namespace perfhost::query
