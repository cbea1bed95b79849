// The events with which a machine samples loads and stores, as the PMU plugins declare them.
#pragma once

#include <optional>
#include <perfhost/pmu.hpp>
#include <string>
#include <vector>

#include "engine/events/event_catalog.hpp"

namespace perfhost::mem {

// Loads that take fewer cycles are not sampled, if the CPU can tell.
using LeastLatency = std::optional<std::uint16_t>;

class MemoryEvents {
 public:
  MemoryEvents(const Host& host, LeastLatency least_latency);

  // Each gives a list for `record -e`, or throws an Error that says why the machine has none.
  std::string for_kinds(bool loads, bool stores) const;
  std::string translate(const std::string& typed) const;  // Any other event stays as it is.

  std::string listing() const;

 private:
  void add(const MemoryEvent& event);
  const MemoryEvent* find(std::uint32_t flags) const;
  std::string require(std::uint32_t flags) const;
  std::string why_none() const;

  std::vector<MemoryEvent> choices_;
  bool has_core_pmu_ = false;
  bool is_virtual_ = false;
};

}  // namespace perfhost::mem
