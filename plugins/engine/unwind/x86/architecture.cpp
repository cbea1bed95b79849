#include "engine/unwind/architecture.hpp"

#include <elf.h>

#include <array>

namespace perfhost::unwind::x86 {
namespace {

enum Register : int { eax, ecx, edx, ebx, esp, ebp, esi, edi, eip };

constexpr auto callee_saved = std::to_array<unsigned>({ebx, ebp, esi, edi});
constexpr auto from_kernel_number =
    std::to_array<int>({eax, ebx, ecx, edx, esi, edi, ebp, esp, eip});

}  // namespace

const Architecture& architecture() {
  static constexpr Architecture description{.stack_pointer = esp,
                                            .frame_pointer = ebp,
                                            .program_counter = eip,
                                            .callee_saved = callee_saved,
                                            .from_kernel_number = from_kernel_number,
                                            .machine = EM_386,
                                            .word_size = 4};
  return description;
}

}  // namespace perfhost::unwind::x86
