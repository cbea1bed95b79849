#pragma once

#include <cstdint>
#include <span>

namespace perfhost::kernel {

// Reads from the process of that thread without stopping it. False unless all could be read.
bool read_process_memory(int tid, std::uint64_t address, std::span<char> buffer);

}  // namespace perfhost::kernel
