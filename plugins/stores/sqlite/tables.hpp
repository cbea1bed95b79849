#pragma once

#include "connection.hpp"

namespace perfhost::stores::sqlite {

// Each starts a transaction, and throws unless the file is a store that we know.
void begin_reading(const Connection& connection);
void begin_changing(const Connection& connection);
// This one first makes the tables in a file that is empty.
void begin_creating(const Connection& connection);

std::uint32_t retention_days(const Connection& connection);
void set_retention_days(const Connection& connection, std::uint32_t days);

// Removes the windows that start before that second, and all that only they use.
void remove_before(const Connection& connection, std::uint32_t second);

}  // namespace perfhost::stores::sqlite
