#pragma once

#include <string>
#include <variant>
#include <vector>

#include "grouping/sort_key.hpp"

namespace perfhost::grouping {

enum class Measure : std::uint8_t { children, overhead, samples, period };

// A measure, or an index into Layout::keys.
using Field = std::variant<Measure, std::size_t>;

struct LayoutRequest {
  std::string sort;    // As typed after -s. Empty for the default.
  std::string fields;  // As typed after -F.
  bool children = false;
  bool show_samples = false;
};

// What groups the rows, what orders them and what is shown.
struct Layout {
  std::vector<KeyProvider> keys;
  std::vector<Field> order;
  std::vector<Field> columns;
  bool children = false;
};

// Loads the keys, and follows perf's rules for combining -s with -F.
Layout make_layout(const Host& host, const LayoutRequest& request);

}  // namespace perfhost::grouping
