#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace perfhost::unwind {

constexpr unsigned most_registers = 33;

// What unwinding needs to know of a CPU. Registers go by their DWARF numbers.
struct Architecture {
  unsigned stack_pointer;
  unsigned frame_pointer;
  unsigned program_counter;
  std::span<const unsigned> callee_saved;

  // For each of the kernel's register numbers, the DWARF number or -1.
  std::span<const int> from_kernel_number;
  // The mask of the kernel's register numbers that a recording should hold.
  std::uint64_t registers_to_sample;
};

// By the name that uname gives. Null if we cannot unwind it.
const Architecture* find_architecture(std::string_view name);

namespace x86_64 {
const Architecture& architecture();
}

}  // namespace perfhost::unwind
