#pragma once

#include <span>

namespace perfhost::symbols {

// Reading a mapped file past its end raises SIGBUS, and a rebuild or `cp` can cut a file short at
// any time. Guarded pages then read as zeros instead, which is damage that libelf and libdw bear.
void guard_against_shrinking(std::span<const char> mapping);
void end_guard(const char* start);

}  // namespace perfhost::symbols
