#pragma once

#include <string_view>

namespace perfhost::pfm {

bool is_this_machine(std::string_view cpu_id);

// libpfm's name for a CPU's core PMU, or null.
const char* core_pmu_of(std::string_view cpu_id);

}  // namespace perfhost::pfm
