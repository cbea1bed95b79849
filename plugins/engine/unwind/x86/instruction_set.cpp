#include "engine/unwind/instruction_set.hpp"

#include "engine/unwind/x86/decoder.hpp"

namespace perfhost::unwind::x86 {

const InstructionSet& instruction_set() {
  static constexpr auto call_lengths = std::to_array<unsigned>({5, 2, 3, 6, 7, 4});
  static constexpr InstructionSet description{
      .decode = [](const CodeImage& image,
                   std::uint64_t address) { return decode(image, address, false); },
      .call_lengths = call_lengths};
  return description;
}

}  // namespace perfhost::unwind::x86
