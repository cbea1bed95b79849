#pragma once

#include "connection.hpp"

namespace perfhost::stores::sqlite {

// Within the caller's transaction.
WindowOutcome write_window(const Connection& connection, const Window& window);

}  // namespace perfhost::stores::sqlite
