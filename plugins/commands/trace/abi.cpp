#include "abi.hpp"

#include <bit>

#ifdef __x86_64__
#include <asm/perf_regs.h>
#endif

namespace perfhost::trace {
namespace {

constexpr bool has_compat_abi = sizeof(long) == 8;

}  // namespace

#ifdef __x86_64__
const std::uint64_t abi_registers = 1U << PERF_REG_X86_CX | 1U << PERF_REG_X86_IP;
#else
const std::uint64_t abi_registers = 0;
#endif

std::optional<Abi> abi_of_entry(const kernel::SampledRegisters& registers, std::uint64_t mask) {
  if (!has_compat_abi || registers.abi == PERF_SAMPLE_REGS_ABI_NONE) return std::nullopt;
  if (registers.abi == PERF_SAMPLE_REGS_ABI_32) return Abi::compat;
  if (abi_registers == 0 || (mask & abi_registers) != abi_registers) return Abi::native;
  // `syscall` leaves its return address in rcx. Otherwise 64-bit code has used `int $0x80`.
  const auto value_of = [&](std::uint64_t bit) {
    return registers.values[static_cast<std::size_t>(std::popcount(mask & (bit - 1)))];
  };
  const std::uint64_t ip = std::bit_floor(abi_registers);
  return value_of(ip) == value_of(abi_registers - ip) ? Abi::native : Abi::compat;
}

void ProcessAbis::set(std::int32_t pid, Abi abi) {
  abi == Abi::compat ? void(compat_.insert(pid)) : void(compat_.erase(pid));
}

void ProcessAbis::follow(kernel::Record record) {
  if (record.type() == PERF_RECORD_FORK) {
    const auto task = kernel::TaskRecord::parse(record);
    set(task.pid, of(task.parent_pid));
  } else if (record.type() == PERF_RECORD_MMAP || record.type() == PERF_RECORD_MMAP2) {
    // Each exec maps it, and for a 64-bit program far above 4 GiB.
    const auto mapping = kernel::MappingRecord::parse(record);
    if (!has_compat_abi || (mapping.path != "[vdso]" && mapping.path != "[sigpage]")) return;
    set(mapping.pid, mapping.start <= UINT32_MAX ? Abi::compat : Abi::native);
  }
}

}  // namespace perfhost::trace
