#include "engine/events/cpu_id.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "engine/events/syntax.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::events {
namespace {

constexpr std::uint64_t arm_variant_and_revision = 0x00f0000f;

std::string_view simulated_id() {
  const char* id = std::getenv("PERF_CPUID");
  return id != nullptr ? id : "";
}

std::string x86_id(const kernel::Machine& machine) {
  const auto id = machine.cpu_id();
  TextScanner parts(id);
  const auto vendor = parts.until(',');
  if (parts.done()) return {};
  const std::uint64_t family = parts.number();
  const std::uint64_t model = parts.number();
  return fmt::format("{}-{}-{:X}-{:X}", vendor, family, model, parts.number());
}

// From a line such as "revision : 2.2 (pvr 004e 1202)".
std::string power_id(const kernel::Machine& machine) {
  const auto revision = machine.cpu_field("revision");
  const auto start = revision.find("pvr ");
  if (start == std::string::npos) return {};
  TextScanner halves(std::string_view(revision).substr(start + 4));
  const std::uint64_t version = halves.number(16);
  return fmt::format("{:#010x}", version << 16 | halves.number(16));
}

std::vector<std::string> spellings_of(const CpuId& id) {
  const auto& text = id.text();
  const std::uint64_t number = to_number(text, 16).value_or(0);
  if (id.family() == CpuId::Family::arm) {
    return {text, fmt::format("{:#018x}", number),
            fmt::format("{:#018x}", number & ~arm_variant_and_revision)};
  }
  if (id.family() == CpuId::Family::power) {
    return {fmt::format("{:#010x}", number), fmt::format("{:08x}", number)};
  }
  if (std::ranges::count(text, '-') == 3) return {text, text.substr(0, text.rfind('-'))};
  return {text};
}

}  // namespace

CpuId CpuId::of(const kernel::Machine& machine) {
  std::string id(simulated_id());
  if (id.empty()) id = x86_id(machine);
  if (id.empty()) id = power_id(machine);
  return CpuId(id.empty() ? machine.arm_cpu_id(0) : id);
}

bool CpuId::is_simulated() { return !simulated_id().empty(); }

CpuId::Family CpuId::family() const {
  if (text_.starts_with("GenuineIntel")) return Family::intel;
  if (text_.starts_with("AuthenticAMD") || text_.starts_with("HygonGenuine")) return Family::amd;
  const auto number = to_number(text_, 16);
  if (!number) return Family::other;
  // The top byte is the maker in a MIDR, and 0 in the PVR of every POWER.
  return *number >> 24 != 0 ? Family::arm : Family::power;
}

bool CpuId::matches(const std::string& pattern) const {
  regex_t compiled;
  const auto whole = "^(" + pattern + ")$";
  if (regcomp(&compiled, whole.c_str(), REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0) return false;
  const bool matched = std::ranges::any_of(spellings_of(*this), [&](const std::string& spelling) {
    return regexec(&compiled, spelling.c_str(), 0, nullptr, 0) == 0;
  });
  regfree(&compiled);
  return matched;
}

bool CpuId::is_at_least(const std::string& id) const {
  if (family() != Family::arm) return matches(id);
  const std::uint64_t own = to_number(text_, 16).value_or(0);
  const std::uint64_t other = to_number(id, 16).value_or(0);
  return ((own ^ other) & ~arm_variant_and_revision) == 0 && own >= other;
}

}  // namespace perfhost::events
