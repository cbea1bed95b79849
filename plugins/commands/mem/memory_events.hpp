// The events with which a machine samples loads and stores.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/machine.hpp"

namespace perfhost::mem {

class MemoryEvents {
 public:
  // Loads that take fewer cycles than `least_latency` are not sampled, if the CPU can tell.
  MemoryEvents(const kernel::Machine& machine, std::optional<std::uint16_t> least_latency);

  // Each gives a list for `record -e`, or throws an Error that says why the machine has none.
  std::string for_kinds(bool loads, bool stores) const;
  std::string translate(const std::string& typed) const;  // Any other event stays as it is.

  std::string listing() const;

 private:
  struct Choice {
    std::string name;
    std::string events;  // Empty if the machine has none.
  };

  std::string require(const Choice& choice) const;
  std::string why_none() const;

  Choice loads_{"ldlat-loads"};
  Choice stores_{"ldlat-stores"};
  Choice both_{"mem-ldst"};
  bool has_core_pmu_ = false;
  bool has_arm_spe_ = false;
  bool is_virtual_;
};

}  // namespace perfhost::mem
