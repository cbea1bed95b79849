#include "engine/unwind/architecture.hpp"

#include <bit>

namespace perfhost::unwind {

std::uint64_t Architecture::address_mask(std::uint64_t high_address) const {
  if (!signs_return_addresses) return UINT64_MAX;
  constexpr std::uint64_t untagged = (std::uint64_t{1} << 56) - 1;
  const auto needed = static_cast<int>(std::bit_width(high_address & untagged));
  for (const int width : {39, 42, 47, 48}) {
    if (needed <= width) return (std::uint64_t{1} << width) - 1;
  }
  return (std::uint64_t{1} << 52) - 1;
}

const Architecture* find_linking_architecture(std::string_view name) {
  if (name.starts_with("ppc64")) return &ppc64::architecture();
  const auto* found = find_architecture(name);
  return found != nullptr && found->link_register_mask != 0 ? found : nullptr;
}

const Architecture* find_architecture(std::string_view name) {
  if (name == "aarch64" || name == "arm64") return &aarch64::architecture();
  return name == "x86_64" ? &x86_64::architecture() : nullptr;
}

}  // namespace perfhost::unwind
