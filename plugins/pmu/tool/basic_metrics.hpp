// Our own metrics for the bundled plugins. docs/extending/event-tables.md gives the form of their
// files.
#pragma once

#include <filesystem>
#include <span>

#include "pmu/tables/model.hpp"

namespace perfhost::pmu_tables {

// What happens when the file names a model, or a formula an event, that is not there.
enum class Missing { refuse, leave_out };

// A metric that a model has already is kept.
void add_basic_metrics(const std::filesystem::path& file, Missing missing, std::span<Model> models);

}  // namespace perfhost::pmu_tables
