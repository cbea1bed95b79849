#pragma once

#include "fields.hpp"
#include "model.hpp"

namespace perfhost::pmu_tables {

// What one object of pmu-events JSON defines: an event, a metric, or both.
Entries entries_of(const Fields& fields, const std::string& topic);

// No PMU is named for the core's, unless the CPU has several kinds of core.
inline bool is_core(std::string_view pmu) { return pmu.empty() || pmu.starts_with("cpu_"); }

// From a ScaleUnit, such as "64Bytes".
void read_scale_and_unit(const std::string& text, Entry& entry);

}  // namespace perfhost::pmu_tables
