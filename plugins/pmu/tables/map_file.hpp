#pragma once

#include <filesystem>

#include "model.hpp"

namespace perfhost::pmu_tables {

// Adds the rows of a map file whose paths are within `folder`. A row with a pattern that is there
// already adds its table to that mapping.
void read_map_file(const std::filesystem::path& file, const std::filesystem::path& folder,
                   std::vector<Mapping>& mappings);

// Throws unless this is a POSIX extended regular expression.
void check_pattern(const std::string& pattern);

}  // namespace perfhost::pmu_tables
