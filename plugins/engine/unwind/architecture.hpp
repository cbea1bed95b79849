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

  std::uint64_t address_mask = UINT64_MAX;  // The bits of a return address that are the address.
  // Whether the rules of a function that keeps a frame pointer always find its frame by that.
  bool bases_frames_on_frame_pointer = true;
};

// By the name that uname gives. Null if we cannot unwind it.
const Architecture* find_architecture(std::string_view name);

namespace aarch64 {
const Architecture& architecture();
}

namespace x86_64 {
const Architecture& architecture();
}

}  // namespace perfhost::unwind
