#pragma once

#include "support/samples/functions.hpp"

namespace perfhost::samples {

// What gives a function its colour in a flame graph. Style sheets have a class of each name.
inline std::string_view kind_of(const Function& function) {
  if (function.inlined) return "inlined";
  if (function.marks_cut) return "unknown";
  if (function.in_kernel) return "kernel";
  switch (function.file.kind) {
    case PERFHOST_FILE_PROGRAM:
      return "program";
    case PERFHOST_FILE_LIBRARY:
      return "library";
    case PERFHOST_FILE_JIT:
      return "jit";
    default:  // Folded stacks name functions, but no files.
      return function.unknown ? "unknown" : "program";
  }
}

}  // namespace perfhost::samples
