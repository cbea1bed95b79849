// What must be done on each server of a cluster.
#pragma once

#include "database.hpp"

namespace perfhost::stores::clickhouse {

void create_store(Database& database, const StoreLayout& layout);

// Drops the days that are older than the store keeps.
void prune_store(Database& database);

std::uint64_t bytes_on_disk(Database& database, const Settings& settings);

}  // namespace perfhost::stores::clickhouse
