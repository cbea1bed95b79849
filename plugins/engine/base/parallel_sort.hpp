#pragma once

#include <algorithm>
#include <span>

#include "engine/base/executor.hpp"

namespace perfhost {

// Stable, so that the result does not depend on the threads.
template <typename Value>
void sort_in_parallel(Executor& executor, std::vector<Value>& values, const auto& less) {
  constexpr std::size_t shortest_run = 4096;
  const auto at = [&](std::size_t index) {
    return values.begin() + static_cast<std::ptrdiff_t>(index);
  };
  std::size_t run = std::max(values.size() / executor.lanes() + 1, shortest_run);
  executor.for_each_range(values.size(), run, [&](std::size_t first, std::size_t end) {
    std::stable_sort(at(first), at(end), less);
  });
  for (; run < values.size(); run *= 2) {
    executor.for_each_range(values.size(), 2 * run, [&](std::size_t first, std::size_t end) {
      std::inplace_merge(at(first), at(std::min(first + run, end)), at(end), less);
    });
  }
}

}  // namespace perfhost
