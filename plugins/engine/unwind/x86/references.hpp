#pragma once

#include "engine/unwind/instruction_set.hpp"

namespace perfhost::unwind::x86 {

// For x86-64 too. Decoding a whole program is too slow, so it tries each byte as an opcode.
void find_references(const CodeImage& image, const CodeImage::Segment& code, bool is_64_bit,
                     std::vector<Reference>& found);

}  // namespace perfhost::unwind::x86
