// The files of Intel's perfmon repository, from which Linux's tables for Intel CPUs are made.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model.hpp"

namespace perfhost::pmu_tables {

// The events or metrics of one file, less those that the kernel cannot program. `core_pmu` is empty
// unless the CPU is a hybrid.
Entries perfmon_entries(const nlohmann::json& file, const std::string& core_pmu);

}  // namespace perfhost::pmu_tables
