#pragma once

#include "database.hpp"

namespace perfhost::stores::clickhouse {

StoredProfile read_sums(Database& database, const StoreSelection& selection);
std::vector<SeriesSummary> list_series(Database& database, const StoreSelection& selection);

}  // namespace perfhost::stores::clickhouse
