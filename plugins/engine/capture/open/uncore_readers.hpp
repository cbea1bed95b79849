#pragma once

#include <array>
#include <map>
#include <span>

#include "system/machine.hpp"

namespace perfhost::capture {

// An uncore PMU has a counter for each package, die or cache, and names one CPU to read it.
class UncoreReaders {
 public:
  explicit UncoreReaders(kernel::Machine machine) : machine_(std::move(machine)) {}

  // Those of `readers` whose counters serve these CPUs, in order.
  std::vector<int> serving(std::span<const int> cpus, const std::vector<int>& readers);

 private:
  using Domains = std::array<std::int64_t, 5>;  // From the widest to the CPU itself.

  const Domains& domains_of(int cpu);

  kernel::Machine machine_;
  std::map<int, Domains> domains_;
};

}  // namespace perfhost::capture
