#include "engine/unwind/instruction_set.hpp"

#include "engine/unwind/aarch64/decoder.hpp"
#include "engine/unwind/aarch64/references.hpp"

namespace perfhost::unwind::aarch64 {

const InstructionSet& instruction_set() {
  using namespace std::string_view_literals;
  static constexpr auto call_lengths = std::to_array<unsigned>({4});
  // A siginfo_t, the start of a ucontext_t and the address of a fault come before the registers.
  constexpr unsigned registers_at = 128 + 176 + 8;
  static constexpr auto trampolines =
      std::to_array<SignalTrampoline>({{"\x68\x11\x80\xd2\x01\0\0\xd4"sv, registers_at},
                                       {"\x68\x11\x80\x52\x01\0\0\xd4"sv, registers_at}});
  static constexpr auto context = [] {
    std::array<unsigned, most_registers> numbers{};
    for (unsigned number = 0; auto& each : numbers) each = number++;
    return numbers;
  }();
  // 220 or 435, into x8 or w8.
  static constexpr std::array clone_numbers = {"\x88\x1b\x80"sv, "\x68\x36\x80"sv};
  static constexpr InstructionSet description{.decode = decode,
                                              .find_references = find_references,
                                              .call_lengths = call_lengths,
                                              .system_call = "\x01\0\0\xd4"sv,
                                              .clone_numbers = clone_numbers,
                                              .signal_trampolines = trampolines,
                                              .signal_context = context};
  return description;
}

}  // namespace perfhost::unwind::aarch64
