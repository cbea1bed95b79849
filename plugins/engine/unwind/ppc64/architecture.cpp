#include "engine/unwind/architecture.hpp"

namespace perfhost::unwind::ppc64 {

// Enough to read rules, but not to unwind a copy of the stack.
const Architecture& architecture() {
  static constexpr Architecture description{
      .stack_pointer = 1, .frame_pointer = 31, .program_counter = 32, .far_return_column = 65};
  return description;
}

}  // namespace perfhost::unwind::ppc64
