#pragma once

#include <linux/perf_event.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace perfhost::detail {

// Between perf_event_attr structs of any age. Unlike ours, they have their size second.
inline void copy_attributes(void* to, const void* from) {
  const std::uint32_t size = static_cast<const perf_event_attr*>(to)->size;
  std::memcpy(to, from, std::min(size, static_cast<const perf_event_attr*>(from)->size));
  static_cast<perf_event_attr*>(to)->size = size;
}

}  // namespace perfhost::detail
