#pragma once

#include <perfhost/profile.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/units.hpp"

namespace perfhost::model {

// What a source says about itself. What it does not say is empty.
struct Description {
  struct EventGroup {
    std::string name;
    std::uint32_t size = 1;
  };
  struct CoreType {
    std::string pmu;
    std::vector<int> cpus;
  };

  std::string name;          // For messages.
  unsigned mode = 0600;      // Its permission bits.
  bool is_stream = false;    // Its samples may be coming as they are taken.
  bool is_imported = false;  // It is another profiler's.
  bool has_counts = false;   // Those of `stat record`.

  std::string host;
  std::string release;
  std::string architecture;
  std::string cpu;
  std::vector<std::string> command;  // The recorder's.

  std::optional<Range> sample_times;
  std::map<int, perfhost_cpu> cpus;
  std::map<int, std::vector<Range>> memory_nodes;  // The physical addresses of each.
  std::map<std::uint32_t, EventGroup> groups;      // By leader.
  std::vector<CoreType> core_types;
  std::map<std::uint32_t, std::string> pmu_names;  // By type.
};

}  // namespace perfhost::model
