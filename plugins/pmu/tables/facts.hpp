// The tables in config/pmu. A line is an event, in cells that tabs separate: its name, its terms,
// and then any of its PMU, "precise", "deprecated", "per-package", "scale=" with a ScaleUnit and
// "compat=" with a pattern. A line in brackets starts a topic.
#pragma once

#include <filesystem>

#include "model.hpp"

namespace perfhost::pmu_tables {

inline constexpr std::string_view facts_extension = ".tsv";

Entries read_facts(const std::filesystem::path& file);

// Holds the events alone, and none of their prose.
std::string facts_text(const Entries& entries);

}  // namespace perfhost::pmu_tables
