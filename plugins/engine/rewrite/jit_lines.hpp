#pragma once

#include "engine/rewrite/jit_image.hpp"

namespace perfhost::rewrite {

// The DWARF sections that a line table needs.
struct LineSections {
  std::string line;
  std::string info;
  std::string abbreviations;
  std::string ranges;
};

// All are empty for code without lines.
LineSections encode_lines(const symbols::JitCode& code, const ElfTarget& target);

}  // namespace perfhost::rewrite
