#pragma once

#include "tables/event_folder.hpp"

namespace perfhost::pmu_tables {

// The facts about a folder's core events: the text of a mapfile.csv and of its tables, by file
// name. If there are prefixes, it takes only the tables whose paths start with one.
std::map<std::string, std::string> import_facts(EventFolder& folder,
                                                const std::vector<std::string>& prefixes);

}  // namespace perfhost::pmu_tables
