#include "unwind/architecture.hpp"

namespace perfhost::unwind {

const Architecture* find_architecture(std::string_view name) {
  return name == "x86_64" ? &x86_64::architecture() : nullptr;
}

}  // namespace perfhost::unwind
