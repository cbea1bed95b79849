#include "engine/symbols/elf/signal_trampoline.hpp"

#include <array>

namespace perfhost::symbols {
namespace {

using namespace std::string_view_literals;

struct Trampoline {
  std::uint16_t machine;
  std::string_view code;
  RawSymbol symbol;
};

// Each loads the number of `rt_sigreturn` or `sigreturn`, and enters the kernel.
constexpr auto trampolines = std::to_array<Trampoline>(
    {{EM_X86_64, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv, {.name = "__restore_rt"}},
     {EM_X86_64, "\xb8\x0f\0\0\0\x0f\x05"sv, {.name = "__restore_rt"}},
     {EM_386, "\xb8\xad\0\0\0\xcd\x80"sv, {.name = "__restore_rt"}},
     {EM_386, "\x58\xb8\x77\0\0\0\xcd\x80"sv, {.name = "__restore"}},
     {EM_AARCH64, "\x68\x11\x80\xd2\x01\0\0\xd4"sv, {.name = "__restore_rt"}},
     {EM_RISCV, "\x93\x08\xb0\x08\x73\0\0\0"sv, {.name = "__restore_rt"}}});

}  // namespace

std::optional<Function> signal_trampoline_at(const LoadedImage& image, std::uint64_t address) {
  for (const auto& [machine, code, symbol] : trampolines) {
    if (machine != image.header().e_machine) continue;
    for (std::uint64_t back = 0; back <= code.size(); ++back) {
      const std::uint64_t start = address + 1 - back;
      if (image.code_at(start).starts_with(code)) return Function{start, code.size(), {&symbol, 1}};
    }
  }
  return std::nullopt;
}

}  // namespace perfhost::symbols
