#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::pmu_tables {

// An event or a metric, as pmu.h describes them.
struct Entry {
  bool is_metric = false;
  std::uint32_t flags = 0;
  std::string name;
  std::string pmu;
  std::string definition;  // An event's terms, or a metric's formula.
  std::string category;    // An event's topic, or a metric's groups.
  std::string summary;
  std::string description;
  std::string unit;
  // If set, the entry exists only where sysfs has this PMU, with an identifier of this pattern.
  std::string device;
  std::string identifier;
  double scale = 0;

  auto operator<=>(const Entry&) const = default;
};

using Entries = std::vector<Entry>;

// The rows of a map file that have one pattern.
struct Mapping {
  std::string pattern;
  std::vector<std::string> tables;  // Paths within the folder.
  // The same for files in the form of Intel's perfmon, each with its PMU if the CPU is a hybrid.
  std::vector<std::pair<std::string, std::string>> perfmon_files;
};

struct Model {
  Mapping mapping;
  Entries entries;
};

}  // namespace perfhost::pmu_tables
