#pragma once

#include "fields.hpp"

namespace perfhost::pmu_tables {

// An event's encoding, in the terms of its PMU's sysfs format. `name` is in lower case.
std::string terms_of(const Fields& fields, std::string_view name, bool is_core);

}  // namespace perfhost::pmu_tables
