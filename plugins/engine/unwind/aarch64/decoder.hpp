#pragma once

#include "engine/unwind/code_image.hpp"
#include "engine/unwind/instruction.hpp"

namespace perfhost::unwind::aarch64 {

Instruction decode(const CodeImage& image, std::uint64_t address);

}  // namespace perfhost::unwind::aarch64
