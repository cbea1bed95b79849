#pragma once

#include <span>

namespace perfhost::symbols {

// Reading a mapped file past its end raises SIGBUS, and a rebuild or `cp` can cut a file short at
// any time. Guarded pages then read as zeros instead, which is damage that libelf and libdw bear.
void guard_against_shrinking(std::span<const char> mapping, bool is_read_only);
void end_guard(const char* start);

// Takes the pages of the read-only ones out of this process. They come back as they are read.
void release_pages_of_files();

}  // namespace perfhost::symbols
