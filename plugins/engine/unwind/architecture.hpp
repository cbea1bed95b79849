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
  std::uint64_t registers_to_sample = 0;

  // Where a call leaves the return address, in the kernel's mask and by DWARF. 0 if on the stack.
  std::uint64_t link_register_mask = 0;
  unsigned link_register = 0;
  // A column for the return address that is past our registers. It goes by the program counter.
  unsigned far_return_column = 0;
  bool signs_return_addresses = false;
  // Whether the rules of a function that keeps a frame pointer always find its frame by that.
  bool bases_frames_on_frame_pointer = true;

  std::uint16_t machine = 0;  // As in an ELF header.
  unsigned word_size = 8;
  // That of the 32-bit programs which this CPU also runs, if we can unwind them.
  const Architecture* compatible = nullptr;

  // The bits of a return address that are the address. A signature fills those above, and how many
  // those are depends on the kernel. `high_address` is near the top of the process, as its stack
  // is.
  std::uint64_t address_mask(std::uint64_t high_address) const;
};

// By the name that uname gives. Null if we cannot unwind it.
const Architecture* find_architecture(std::string_view name);

// Null unless the call chains of that CPU need the rules too, for want of the link register.
const Architecture* find_linking_architecture(std::string_view name);

namespace ppc64 {
const Architecture& architecture();
}

namespace x86 {
const Architecture& architecture();
}
namespace aarch64 {
const Architecture& architecture();
}

namespace x86_64 {
const Architecture& architecture();
}

}  // namespace perfhost::unwind
