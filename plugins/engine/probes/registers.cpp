#include "engine/probes/registers.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <array>

namespace perfhost::probes {
namespace {

constexpr std::array<std::string_view, 8> amd64_order = {"ax", "dx", "cx", "bx",
                                                         "si", "di", "bp", "sp"};
constexpr std::array<std::string_view, 8> i386_order = {"ax", "cx", "dx", "bx",
                                                        "sp", "bp", "si", "di"};

// Whether `name` is the register, or its low part.
bool is_x86_name(std::string_view name, std::string_view whole) {
  if (whole.starts_with('r')) {
    return name == whole || (name.find_last_of("dwb") == whole.size() && name.starts_with(whole));
  }
  return name == whole || name == fmt::format("r{}", whole) || name == fmt::format("e{}", whole) ||
         name == fmt::format("{}l", whole.ends_with('x') ? whole.substr(0, 1) : whole);
}

}  // namespace

std::string register_by_number(unsigned machine, std::uint64_t number) {
  if (machine == EM_X86_64 && number < 8) return fmt::format("%{}", amd64_order[number]);
  if (machine == EM_X86_64 && number < 16) return fmt::format("%r{}", number);
  if (machine == EM_386 && number < 8) return fmt::format("%{}", i386_order[number]);
  if (machine == EM_AARCH64 && number < 31) return fmt::format("%x{}", number);
  if (machine == EM_AARCH64 && number == 31) return "%sp";
  return {};
}

std::string register_by_name(unsigned machine, std::string_view name) {
  if (name.starts_with('%')) name.remove_prefix(1);
  for (std::uint64_t number = 0; number < 32; ++number) {
    auto known = register_by_number(machine, number);
    if (known.empty()) break;
    const auto whole = std::string_view(known).substr(1);
    if (machine == EM_AARCH64 ? name == whole || name == fmt::format("w{}", number)
                              : is_x86_name(name, whole)) {
      return known;
    }
  }
  return {};
}

}  // namespace perfhost::probes
