// Which buffers are drained together, and where.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "system/machine.hpp"

namespace perfhost::capture {

struct Draining {
  enum class Unit : std::uint8_t { none, cpu, core, package, node };
  struct Chosen {
    std::vector<int> cpus;     // Whose buffers a thread drains,
    std::vector<int> runs_on;  // and where it does.
  };

  Unit group = Unit::none;
  std::vector<Chosen> chosen;  // In the place of `group`.
  Unit affinity = Unit::none;  // A buffer is drained from its own.
  bool wakes_for_each_sample = false;
  std::size_t least_bytes = 0;  // Nothing is drained until some buffer holds so much.
  int realtime_priority = 0;

  // "cpu", "core", "package", "numa", or "CPUS/CPUS[:...]".
  void parse_threads(std::string_view text);
  bool places_threads() const {
    return group != Unit::none || !chosen.empty() || affinity != Unit::none;
  }
};

struct BufferPlace {
  std::size_t group;            // Counts from 0, and leaves out no number.
  std::vector<int> drained_on;  // Empty for anywhere.
};

// For the buffers of these CPUs. A thread's buffer has a negative number.
std::vector<BufferPlace> plan_draining(const kernel::Machine& machine, const Draining& draining,
                                       std::span<const int> cpus);

}  // namespace perfhost::capture
