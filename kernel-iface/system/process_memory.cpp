#include "system/process_memory.hpp"

#include <sys/uio.h>

#include <bit>
#include <utility>

namespace perfhost::kernel {

bool read_process_memory(int tid, std::uint64_t address, std::span<char> buffer) {
  const iovec here{buffer.data(), buffer.size()};
  const iovec there{std::bit_cast<void*>(static_cast<std::uintptr_t>(address)), buffer.size()};
  return std::cmp_equal(process_vm_readv(tid, &here, 1, &there, 1, 0), buffer.size());
}

}  // namespace perfhost::kernel
