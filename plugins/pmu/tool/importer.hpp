#pragma once

#include "pmu/tables/event_folder.hpp"

namespace perfhost::pmu_tables {

// Whether the path of a table starts with one of these, if there are any.
bool is_chosen(const std::string& path, const std::vector<std::string>& prefixes);

// The facts about a folder's events: the text of a mapfile.csv and of its tables, by file
// name. If there are prefixes, it takes only the tables whose paths start with one.
std::map<std::string, std::string> import_facts(EventFolder& folder,
                                                const std::vector<std::string>& prefixes);

}  // namespace perfhost::pmu_tables
