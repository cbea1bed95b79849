#pragma once

#include <string_view>

namespace perfhost::symbols {

// By the rules of C++ or Rust.
inline bool is_mangled(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with("_R");
}

}  // namespace perfhost::symbols
