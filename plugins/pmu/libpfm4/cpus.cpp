#include "cpus.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <array>
#include <cstdlib>
#include <string>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace perfhost::pfm {
namespace {

struct CorePmu {
  const char* cpus;
  const char* name;
};

// The first that matches counts. libpfm itself can only ask the CPU that it runs on.
constexpr auto core_pmus = std::to_array<CorePmu>({
    {"GenuineIntel-6-(F|17|1D)", "core"},
    {"GenuineIntel-6-1[AEF]", "nhm"},
    {"GenuineIntel-6-2E", "nhm_ex"},
    {"GenuineIntel-6-25", "wsm"},
    {"GenuineIntel-6-2[CF]", "wsm_dp"},
    {"GenuineIntel-6-2A", "snb"},
    {"GenuineIntel-6-2D", "snb_ep"},
    {"GenuineIntel-6-3A", "ivb"},
    {"GenuineIntel-6-3E", "ivb_ep"},
    {"GenuineIntel-6-(3C|45|46)", "hsw"},
    {"GenuineIntel-6-3F", "hsw_ep"},
    {"GenuineIntel-6-(3D|47)", "bdw"},
    {"GenuineIntel-6-(4F|56)", "bdw_ep"},
    {"GenuineIntel-6-([4589]E|A5|A6)", "skl"},
    {"GenuineIntel-6-55-[0-4]", "skx"},
    {"GenuineIntel-6-55-[5-9A-F]", "clx"},
    {"GenuineIntel-6-(7[DE]|8[CD]|A7)", "icl"},
    {"GenuineIntel-6-6[AC]", "icx"},
    {"GenuineIntel-6-(8F|CF)", "spr"},
    {"GenuineIntel-6-(1C|26|27|35|36)", "atom"},
    {"GenuineIntel-6-(37|4C|4D)", "slm"},
    {"GenuineIntel-6-5[CF]", "glm"},
    {"GenuineIntel-6-86", "tmt"},
    {"GenuineIntel-6-57", "knl"},
    {"GenuineIntel-6-85", "knm"},
    {"AuthenticAMD-23-[12]?[0-9A-F]", "amd64_fam17h_zen1"},
    {"AuthenticAMD-23-[0-9A-F]+", "amd64_fam17h_zen2"},
    {"AuthenticAMD-25-[245]?[0-9A-F]", "amd64_fam19h_zen3"},
    {"AuthenticAMD-25-[0-9A-F]+", "amd64_fam19h_zen4"},
});

bool matches(const char* cpus, const std::string& cpu_id) {
  const auto with_stepping = fmt::format("^{}(-[0-9A-F]+)?$", cpus);
  regex_t pattern;
  if (regcomp(&pattern, with_stepping.c_str(), REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0) {
    return false;
  }
  const bool matched = regexec(&pattern, cpu_id.c_str(), 0, nullptr, 0) == 0;
  regfree(&pattern);
  return matched;
}

}  // namespace

#ifdef __x86_64__
bool is_this_machine(std::string_view cpu_id) {
  std::array<unsigned, 3> vendor{};
  unsigned signature = 0;
  unsigned unused = 0;
  __get_cpuid(0, &unused, &vendor[0], &vendor[2], &vendor[1]);
  __get_cpuid(1, &signature, &unused, &unused, &unused);
  unsigned family = signature >> 8 & 0xf;
  unsigned model = signature >> 4 & 0xf;
  if (family == 0xf) family += signature >> 20 & 0xff;
  if (family >= 6) model |= signature >> 12 & 0xf0;
  const std::string_view name(reinterpret_cast<const char*>(vendor.data()), sizeof(vendor));
  return cpu_id == fmt::format("{}-{}-{:X}-{:X}", name, family, model, signature & 0xf);
}
#else
bool is_this_machine(std::string_view) {
  const char* simulated = std::getenv("PERF_CPUID");
  return simulated == nullptr || *simulated == '\0';
}
#endif

const char* core_pmu_of(std::string_view cpu_id) {
  for (const auto& pmu : core_pmus) {
    if (matches(pmu.cpus, std::string(cpu_id))) return pmu.name;
  }
  return nullptr;
}

}  // namespace perfhost::pfm
