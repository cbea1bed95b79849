#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "system/machine.hpp"

namespace perfhost::kernel {

// An event that a PMU's driver names.
struct PmuAlias {
  std::string name;
  std::string terms;
  std::string unit;
  double scale = 1;
  bool per_package = false;
  bool is_snapshot = false;  // It reads a level, not a running total.
};

// A source of events, as /sys/bus/event_source/devices describes it.
struct Pmu {
  std::string name;
  std::uint32_t type = 0;
  bool is_core = false;
  bool is_uncore = false;  // It counts for the whole system, on `cpus` alone.
  std::vector<int> cpus;   // Empty for all.
  std::string folder;

  // By term, such as "event" to "config:0-7,32-35".
  std::map<std::string, std::string> read_formats() const;
  std::vector<std::string> read_alias_names() const;
  PmuAlias read_alias(const std::string& alias) const;
};

// Sorted by name.
std::vector<Pmu> list_pmus(const Machine& machine);

}  // namespace perfhost::kernel
