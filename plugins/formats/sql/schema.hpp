#pragma once

#include "database.hpp"

namespace perfhost::sql {

// Users keep these databases. Any change to a table or view takes a new version, and a way up.
constexpr std::int64_t schema_version = 1;

// Creates the tables and views, or checks that those which exist are of our version.
void prepare_schema(Database& database);

// Takes rows with a cell for each of the table's columns, in the order of schema.cpp.
std::unique_ptr<Inserter> inserter_for(Database& database, std::string_view table);

std::span<const char* const> view_definitions();

}  // namespace perfhost::sql
