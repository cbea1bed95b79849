#include "engine/unwind/architecture.hpp"

#include <elf.h>

#include <array>

namespace perfhost::unwind::aarch64 {
namespace {

enum Register : int { x19 = 19, frame_pointer = 29, link_register, stack_pointer, program_counter };

constexpr auto callee_saved =
    std::to_array<unsigned>({x19, 20, 21, 22, 23, 24, 25, 26, 27, 28, frame_pointer});

// The kernel numbers them as DWARF does.
constexpr auto from_kernel_number = [] {
  std::array<int, program_counter + 1> numbers{};
  for (int number = 0; auto& each : numbers) each = number++;
  return numbers;
}();

}  // namespace

const Architecture& architecture() {
  static constexpr Architecture description{
      .stack_pointer = stack_pointer,
      .frame_pointer = frame_pointer,
      .program_counter = program_counter,
      .callee_saved = callee_saved,
      .from_kernel_number = from_kernel_number,
      .registers_to_sample = (std::uint64_t{1} << from_kernel_number.size()) - 1,
      .link_register_mask = std::uint64_t{1} << link_register,
      .link_register = link_register,
      .signs_return_addresses = true,
      .bases_frames_on_frame_pointer = false,
      .machine = EM_AARCH64};
  return description;
}

}  // namespace perfhost::unwind::aarch64
