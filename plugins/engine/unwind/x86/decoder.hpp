#pragma once

#include "engine/unwind/code_image.hpp"
#include "engine/unwind/instruction.hpp"

namespace perfhost::unwind::x86 {

// For x86-64 too. Throws if Zydis cannot be loaded.
Instruction decode(const CodeImage& image, std::uint64_t address, bool is_64_bit);

}  // namespace perfhost::unwind::x86
