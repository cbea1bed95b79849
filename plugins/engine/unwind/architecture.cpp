#include "unwind/architecture.hpp"

namespace perfhost::unwind {

const Architecture* find_architecture(std::string_view name) {
  if (name == "aarch64" || name == "arm64") return &aarch64::architecture();
  return name == "x86_64" ? &x86_64::architecture() : nullptr;
}

}  // namespace perfhost::unwind
