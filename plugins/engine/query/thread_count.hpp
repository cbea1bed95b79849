#pragma once

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace perfhost::profile {

// How many threads may work at once: PERFHOST_THREADS, or else one for each CPU.
inline std::size_t wanted_threads() {
  const char* setting = std::getenv("PERFHOST_THREADS");
  const std::size_t count =
      setting != nullptr ? std::strtoul(setting, nullptr, 10) : std::thread::hardware_concurrency();
  return std::clamp<std::size_t>(count, 1, 64);
}

}  // namespace perfhost::profile
