#include "engine/unwind/instruction_set.hpp"

#include "engine/unwind/x86/decoder.hpp"
#include "engine/unwind/x86/references.hpp"

namespace perfhost::unwind::x86_64 {

const InstructionSet& instruction_set() {
  using namespace std::string_view_literals;
  static constexpr auto call_lengths = std::to_array<unsigned>({5, 6, 2, 3, 7, 4, 8});
  // The stack pointer is at a ucontext_t.
  static constexpr auto trampolines = std::to_array<SignalTrampoline>(
      {{"\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv, 40}, {"\xb8\x0f\0\0\0\x0f\x05"sv, 40}});
  // r8 to r15, then rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp and rip.
  static constexpr auto context =
      std::to_array<unsigned>({8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16});
  static constexpr std::array clone_numbers = {"\xb8\x38\0\0\0"sv, "\xb0\x38"sv,
                                               "\xb8\xb3\x01\0\0"sv};
  static constexpr InstructionSet description{
      .decode = [](const auto& image, auto address) { return x86::decode(image, address, true); },
      .find_references = [](const auto& image, const auto& code,
                            auto& found) { x86::find_references(image, code, true, found); },
      .call_lengths = call_lengths,
      .system_call = "\x0f\x05",
      .clone_numbers = clone_numbers,
      .signal_trampolines = trampolines,
      .signal_context = context};
  return description;
}

}  // namespace perfhost::unwind::x86_64
