#include "engine/unwind/instruction_set.hpp"

#include "engine/unwind/x86/decoder.hpp"
#include "engine/unwind/x86/references.hpp"

namespace perfhost::unwind::x86 {

const InstructionSet& instruction_set() {
  using namespace std::string_view_literals;
  static constexpr auto call_lengths = std::to_array<unsigned>({5, 2, 3, 6, 7, 4});
  // The context starts with four segment registers. A handler without SA_SIGINFO returns to a
  // trampoline that first pops the signal's number.
  static constexpr auto trampolines =
      std::to_array<SignalTrampoline>({{"\xb8\x77\0\0\0\xcd\x80"sv, 16},
                                       {"\x58\xb8\x77\0\0\0\xcd\x80"sv, 4 + 16},
                                       {"\xb8\xad\0\0\0\xcd\x80"sv, 160 + 16}});
  // edi, esi, ebp, esp, ebx, edx, ecx and eax, then the trap's number and error, and eip.
  static constexpr auto context =
      std::to_array<unsigned>({7, 6, 5, 4, 3, 2, 1, 0, unknown_register, unknown_register, 8});
  static constexpr std::array clone_numbers = {"\xb8\x78\0\0\0"sv, "\xb0\x78"sv,
                                               "\xb8\xb3\x01\0\0"sv};
  static constexpr InstructionSet description{
      .decode = [](const auto& image, auto address) { return decode(image, address, false); },
      .find_references = [](const auto& image, const auto& code,
                            auto& found) { find_references(image, code, false, found); },
      .call_lengths = call_lengths,
      .system_call = "\xcd\x80",
      .clone_numbers = clone_numbers,
      .signal_trampolines = trampolines,
      .signal_context = context};
  return description;
}

}  // namespace perfhost::unwind::x86
