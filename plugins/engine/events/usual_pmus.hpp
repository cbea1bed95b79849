#pragma once

#include <vector>

#include "engine/events/pmu.hpp"
#include "engine/events/vendor_tables.hpp"

namespace perfhost::events {

// The core PMUs that Linux gives such a CPU, for where sysfs does not show them.
std::vector<Pmu> usual_core_pmus(const CpuId& cpu, const VendorTables& tables);

}  // namespace perfhost::events
