#pragma once

#include <cstdint>
#include <span>

namespace perfhost::kernel {

// Reads from the process of that thread without stopping it, up to the first page that it lacks.
std::size_t read_some_process_memory(int tid, std::uint64_t address, std::span<char> buffer);

inline bool read_process_memory(int tid, std::uint64_t address, std::span<char> buffer) {
  return read_some_process_memory(tid, address, buffer) == buffer.size();
}

}  // namespace perfhost::kernel
