#pragma once

#include "engine/unwind/code_image.hpp"
#include "engine/unwind/instruction.hpp"

namespace perfhost::unwind {

// Something that points at code, or an instruction that points at data.
struct Reference {
  enum class Kind : std::uint8_t { symbol, call, pointer, jump };

  std::uint64_t target = 0;
  std::uint64_t source = 0;  // The instruction. 0 for a symbol, or for a pointer in data.
  Kind kind = Kind::symbol;
};

struct SignalTrampoline {
  std::string_view bytes;   // They end in the system call.
  unsigned context_offset;  // From the stack pointer to the first of the saved registers.
};

// What reading the code of a CPU needs to know of it.
struct InstructionSet {
  Instruction (*decode)(const CodeImage& image, std::uint64_t address);
  // Appends them. Some may come from bytes that are no instruction.
  void (*find_references)(const CodeImage& image, const CodeImage::Segment& code,
                          std::vector<Reference>& found);
  std::span<const unsigned> call_lengths;  // The likeliest first.

  std::string_view system_call;
  std::span<const std::string_view> clone_numbers;  // What chooses `clone` or `clone3`.
  std::span<const SignalTrampoline> signal_trampolines;
  std::span<const unsigned>
      signal_context;  // The registers in the order that the kernel saves them.

  bool has_fixed_length() const { return call_lengths.size() == 1; }
};

// Null if we cannot read its code.
const InstructionSet* find_instruction_set(const Architecture& architecture);

namespace aarch64 {
const InstructionSet& instruction_set();
}
namespace x86 {
const InstructionSet& instruction_set();
}
namespace x86_64 {
const InstructionSet& instruction_set();
}

}  // namespace perfhost::unwind
