#pragma once

#include <perfhost/plugin.hpp>
#include <vector>

#include "profile/catalog.hpp"

namespace perfhost::profile {

// Samples as columns. Only the first `count` values of each are in use.
struct Batch {
  std::uint32_t count = 0;
  std::vector<std::uint32_t> event;
  std::vector<ThreadId> thread;
  std::vector<LocationId> location;
  std::vector<StackId> stack;
  std::vector<std::int32_t> cpu;
  std::vector<std::uint64_t> time;
  std::vector<std::uint64_t> period;
  std::vector<std::uint64_t> ip;

  std::uint32_t add_row() {
    if (count == event.size()) [[unlikely]] {
      grow();
    }
    return count++;
  }

  [[gnu::noinline]] void grow() {
    const auto resize = [&](auto&... columns) { (columns.resize(2 * count + 1024), ...); };
    resize(event, thread, location, stack, cpu, time, period, ip);
  }

  perfhost_samples view() const {
    return {sizeof(perfhost_samples),
            count,
            event.data(),
            thread.data(),
            location.data(),
            stack.data(),
            cpu.data(),
            time.data(),
            period.data(),
            ip.data()};
  }
};

}  // namespace perfhost::profile
