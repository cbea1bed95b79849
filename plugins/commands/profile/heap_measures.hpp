#pragma once

#include <array>
#include <string_view>

namespace perfhost::profiling {

struct HeapMeasure {
  std::string_view event;
  std::string_view title;
};

// The events of a recording of the heap, in order.
constexpr auto heap_measures = std::to_array<HeapMeasure>({{"heap-allocated", "Allocated"},
                                                           {"heap-peak", "Live at the peak"},
                                                           {"heap-live", "Live at the end"}});

}  // namespace perfhost::profiling
