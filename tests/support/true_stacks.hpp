// What the stacks of programs/known_stacks.c must be.
#pragma once

#include "support/sandbox.hpp"

namespace perfhost::test {

inline bool is_own(const std::string& name) {
  return name == "main" || name.starts_with("main_") || name == "thread" || name == "thread_spin" ||
         name == "fiber";
}

// The frames go from the innermost outwards, and lack the mark of a cut.
inline bool is_true_stack(const Lines& frames, bool is_cut) {
  std::string last_own;
  bool passed_library = false;
  for (const auto& name : frames) {
    if (!is_own(name)) {
      // 32-bit code calls such a thunk to learn its own address.
      passed_library |= !name.starts_with("__x86");
      continue;
    }
    if (passed_library && !name.ends_with("lib")) return false;
    if (!last_own.empty() && (name == last_own || last_own.substr(0, last_own.rfind('_')) != name))
      return false;
    last_own = name;
    passed_library = false;
  }
  if (is_cut) return true;
  if (last_own == "thread" || last_own == "fiber") return passed_library;
  if (last_own == "main") return frames.back() == "_start";
  // What is left is the start or the end of the process, or of a thread.
  return last_own.empty();
}

}  // namespace perfhost::test
