#pragma once

#include "engine/symbols/binary.hpp"
#include "engine/symbols/elf/loaded_image.hpp"

namespace perfhost::symbols {

// No trampoline is longer, with the padding that its unwinding rules cover.
constexpr std::uint64_t longest_trampoline = 16;

// The code that a signal's handler returns to, known by its instructions, under the name that C
// libraries give it. The byte before it counts too: a chain has its first byte where others have a
// return address, and readers step back from those.
std::optional<Function> signal_trampoline_at(const LoadedImage& image, std::uint64_t address);

}  // namespace perfhost::symbols
