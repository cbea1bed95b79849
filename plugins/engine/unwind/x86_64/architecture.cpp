#include "engine/unwind/architecture.hpp"

#include <elf.h>

#include <array>

namespace perfhost::unwind::x86_64 {
namespace {

enum Register : int {
  rax,
  rdx,
  rcx,
  rbx,
  rsi,
  rdi,
  rbp,
  rsp,
  r8,
  r9,
  r10,
  r11,
  r12,
  r13,
  r14,
  r15,
  rip
};

constexpr auto callee_saved = std::to_array<unsigned>({rbx, rbp, r12, r13, r14, r15});

// The kernel puts the flags and six segment registers between rip and r8.
constexpr auto from_kernel_number =
    std::to_array<int>({rax, rbx, rcx, rdx, rsi, rdi, rbp, rsp, rip, -1,  -1,  -1,
                        -1,  -1,  -1,  -1,  r8,  r9,  r10, r11, r12, r13, r14, r15});

// All but ds, es, fs and gs, which a 64-bit kernel refuses.
constexpr std::uint64_t registers_to_sample = 0xff0fff;

}  // namespace

const Architecture& architecture() {
  static const Architecture description{.stack_pointer = rsp,
                                        .frame_pointer = rbp,
                                        .program_counter = rip,
                                        .callee_saved = callee_saved,
                                        .from_kernel_number = from_kernel_number,
                                        .registers_to_sample = registers_to_sample,
                                        .machine = EM_X86_64,
                                        .compatible = &x86::architecture()};
  return description;
}

}  // namespace perfhost::unwind::x86_64
