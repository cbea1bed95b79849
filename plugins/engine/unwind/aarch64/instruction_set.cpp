#include "engine/unwind/instruction_set.hpp"

#include "engine/unwind/aarch64/decoder.hpp"

namespace perfhost::unwind::aarch64 {

const InstructionSet& instruction_set() {
  static constexpr auto call_lengths = std::to_array<unsigned>({4});
  static constexpr InstructionSet description{.decode = decode, .call_lengths = call_lengths};
  return description;
}

}  // namespace perfhost::unwind::aarch64
