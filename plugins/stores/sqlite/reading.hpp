#pragma once

#include "connection.hpp"

namespace perfhost::stores::sqlite {

// Both are within the caller's transaction.
StoredProfile read_sums(const Connection& connection, const StoreSelection& selection);
std::vector<SeriesSummary> list_series(const Connection& connection,
                                       const StoreSelection& selection);

}  // namespace perfhost::stores::sqlite
