#pragma once

#include "engine/unwind/instruction_set.hpp"

namespace perfhost::unwind::aarch64 {

void find_references(const CodeImage& image, const CodeImage::Segment& code,
                     std::vector<Reference>& found);

}  // namespace perfhost::unwind::aarch64
