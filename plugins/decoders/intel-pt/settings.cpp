#include "settings.hpp"

#include <fmt/format.h>

#include <bit>
#include <sstream>

namespace perfhost::pt {
namespace {

// libipt works around the errata of each model.
pt_cpu parse_cpu(std::string id) {
  std::ranges::replace(id, ',', ' ');
  std::string vendor;
  std::uint16_t family = 0;
  std::uint16_t model = 0;
  std::uint16_t stepping = 0;
  std::istringstream fields(id);
  if (!(fields >> vendor >> family >> model >> stepping) || vendor != "GenuineIntel") return {};
  return {pcv_intel, family, static_cast<std::uint8_t>(model), static_cast<std::uint8_t>(stepping)};
}

}  // namespace

Settings::Settings(const TraceSource& source) : words(source, mtc_mask) {
  const std::uint64_t config = source.config(words.pmu_type());
  has_times = (config & words[tsc_mask]) != 0 && words.clock().multiplier != 0;
  compresses_returns = (config & words[no_return_compression_mask]) == 0;
  counts_cycles = source.wants_cycles() && (config & words[cyc_mask]) != 0;
  has_cycle_threshold = (config >> 19 & 0xf) != 0;
  config_.cpu = parse_cpu(std::string(source.cpu_id()));
  if (config_.cpu.vendor == pcv_intel) pt_cpu_errata(&config_.errata, &config_.cpu);
  if (const std::uint64_t mask = words[mtc_period_mask]) {
    config_.mtc_freq = static_cast<std::uint8_t>((config & mask) >> std::countr_zero(mask) & 0xf);
  }
  config_.cpuid_0x15_ebx = static_cast<std::uint32_t>(words[crystal_numerator]);
  config_.cpuid_0x15_eax = static_cast<std::uint32_t>(words[crystal_denominator]);
  config_.nom_freq = static_cast<std::uint8_t>(words[nominal_ratio]);
}

pt_config Settings::config_for(TraceBytes bytes) const {
  auto config = config_;
  config.begin = const_cast<std::uint8_t*>(bytes.data());  // Only an encoder writes there.
  config.end = config.begin + bytes.size();
  return config;
}

std::string Settings::text() const {
  constexpr int width = 20;
  constexpr auto lines = std::to_array<std::pair<const char*, bool>>({
      {"TSC bit", true},
      {"NoRETComp bit", true},
      {"Have sched_switch", false},
      {"Snapshot mode", false},
      {"Per-cpu maps", false},
      {"MTC bit", true},
      {"MTC freq bits", true},
      {"TSC:CTC numerator", false},
      {"TSC:CTC denominator", false},
      {"CYC bit", true},
      {"Max non-turbo ratio", false},
      {"Filter string len.", false},
  });
  auto text = words.start_text(width);
  for (std::size_t word = tsc_mask; word < std::min<std::size_t>(words.size(), filter_text);
       ++word) {
    const auto [label, is_mask] = lines.at(word - tsc_mask);
    text += is_mask && words[word] != 0 ? fmt::format("  {:{}}{:#x}\n", label, width, words[word])
                                        : fmt::format("  {:{}}{}\n", label, width, words[word]);
  }
  if (words.size() < filter_text) return text;
  std::string filter;
  for (std::size_t byte = 0; byte < words[filter_length]; ++byte) {
    const auto letter = static_cast<char>(words[filter_text + byte / 8] >> (byte % 8 * 8));
    if (letter < ' ') break;
    filter += letter;
  }
  return text + fmt::format("  {:{}}{}\n", "Filter string", width, filter);
}

}  // namespace perfhost::pt
