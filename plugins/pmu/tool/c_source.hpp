#pragma once

#include <span>

#include "pmu/tables/model.hpp"

namespace perfhost::pmu_tables {

// The source of a plugin that holds the models. It is linked with the SDK's packed_tables.c.
std::string c_source(std::span<const Model> models, std::string_view name,
                     std::string_view summary);

}  // namespace perfhost::pmu_tables
