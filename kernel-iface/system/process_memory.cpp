#include "system/process_memory.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <bit>

namespace perfhost::kernel {

std::size_t read_some_process_memory(int tid, std::uint64_t address, std::span<char> buffer) {
  const iovec here{buffer.data(), buffer.size()};
  const iovec there{std::bit_cast<void*>(static_cast<std::uintptr_t>(address)), buffer.size()};
  return static_cast<std::size_t>(
      std::max<ssize_t>(process_vm_readv(tid, &here, 1, &there, 1, 0), 0));
}

}  // namespace perfhost::kernel
