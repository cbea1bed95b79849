#include "recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <fstream>

#include "settings.hpp"

namespace perfhost::pt {
namespace {

// A term of the event. The config is laid out as the CPU's control register.
struct Term {
  const char* name;
  std::uint64_t mask;
  const char* capability = nullptr;  // The file that says whether the CPU has it.
  const char* choices = nullptr;     // The file with a bit for each value that it takes.

  std::uint64_t value_in(std::uint64_t config) const {
    return (config & mask) >> std::countr_zero(mask);
  }
  std::uint64_t bits_for(std::uint64_t value) const { return value << std::countr_zero(mask); }
};

constexpr Term enable{"pt", 1};
constexpr Term cyc{"cyc", 1 << 1, "caps/psb_cyc"};
constexpr Term power_events{"pwr_evt", 1 << 4, "caps/power_event_trace"};
constexpr Term mtc{"mtc", 1 << 9, "caps/mtc"};
constexpr Term tsc{"tsc", 1 << 10};
constexpr Term no_return_compression{"noretcomp", 1 << 11};
constexpr Term ptwrites{"ptw", 1 << 12, "caps/ptwrite"};
constexpr Term branch{"branch", 1 << 13};
constexpr Term mtc_period{"mtc_period", 0xf << 14, "caps/mtc", "caps/mtc_periods"};
constexpr Term cyc_threshold{"cyc_thresh", 0xf << 19, "caps/psb_cyc", "caps/cycle_thresholds"};
constexpr Term psb_period{"psb_period", 0xf << 24, "caps/psb_cyc", "caps/psb_periods"};

std::ifstream open_file(const TraceSetup& setup, const char* name) {
  return std::ifstream(fmt::format("{}/{}", setup.pmu_folder, name));
}

// 0 if the file is absent.
std::uint64_t read_mask(const TraceSetup& setup, const char* name) {
  std::uint64_t mask = 0;
  open_file(setup, name) >> std::hex >> mask;
  return mask;
}

std::vector<std::uint64_t> values_of(const TraceSetup& setup, const Term& term) {
  if (term.capability != nullptr && read_mask(setup, term.capability) == 0) return {};
  const std::uint64_t choices = term.choices != nullptr ? read_mask(setup, term.choices) : 0b11;
  std::vector<std::uint64_t> values;
  for (std::uint64_t value = 0; value < 16; ++value) {
    if ((choices >> value & 1) != 0) values.push_back(value);
  }
  return values;
}

constexpr std::uint64_t bytes_between_syncs(std::uint64_t period) { return 2048ULL << period; }

std::uint64_t default_config(const TraceSetup& setup) {
  std::uint64_t config = tsc.mask;
  // Before Linux 4.12, branches were always on and these two bits were refused.
  if (open_file(setup, "format/branch")) config |= enable.mask | branch.mask;
  if (!values_of(setup, mtc).empty()) config |= mtc.mask;
  // A time about every 8 crystal ticks, and a sync point about every 16 KiB. What precedes a
  // sample's first sync point is lost, so samples get them as often as can be.
  const std::uint64_t usual_psb_period = setup.sample_bytes != 0 ? 0 : 3;
  for (const auto& [term, usual_period] :
       {std::pair(mtc_period, std::uint64_t{3}), {psb_period, usual_psb_period}}) {
    const auto values = values_of(setup, term);
    if (values.empty()) continue;
    const auto above = std::ranges::upper_bound(values, usual_period);
    config |= term.bits_for(above == values.begin() ? values.front() : above[-1]);
  }
  return config;
}

std::pair<std::uint32_t, std::uint32_t> crystal_ratio(const TraceSetup& setup) {
  std::uint32_t numerator = 0;
  std::uint32_t denominator = 0;
  char colon = 0;
  open_file(setup, "tsc_art_ratio") >> numerator >> colon >> denominator;
  return {numerator, denominator};
}

}  // namespace

void complete_config(const TraceSetup& setup, perf_event_attr& attributes) {
  attributes.config |= default_config(setup) & ~setup.given_config;
  for (const auto& term :
       {cyc, power_events, mtc, ptwrites, mtc_period, cyc_threshold, psb_period}) {
    const std::uint64_t value = term.value_in(attributes.config);
    const auto values = values_of(setup, term);
    if (value == 0 || std::ranges::binary_search(values, value)) continue;
    throw Error(values.empty() ? fmt::format("this CPU's trace has no '{}'", term.name)
                               : fmt::format("on this CPU, '{}' is one of {}, not {}", term.name,
                                             fmt::join(values, ", "), value));
  }
  const std::uint64_t spacing = bytes_between_syncs(psb_period.value_in(attributes.config));
  if (setup.sample_bytes != 0 && setup.sample_bytes <= spacing) {
    throw Error(fmt::format(
        "decoding can start only every {} bytes, so --aux-sample must be larger", spacing));
  }
  if (setup.is_per_cpu != 0 && tsc.value_in(attributes.config) == 0) {
    throw Error("with tsc=0, threads cannot be told apart in a CPU's trace: add --per-thread");
  }
}

std::vector<std::uint64_t> make_info(const TraceSetup& setup, const perf_event_attr& attributes) {
  constexpr std::uint64_t by_switch_records = 2;
  auto words = x86::InfoWords::start(setup, attributes.type);
  words.resize(filter_text);
  words[tsc_mask] = tsc.mask;
  words[no_return_compression_mask] = no_return_compression.mask;
  words[switch_tracking] = setup.is_per_cpu != 0 ? by_switch_records : 0;
  words[snapshot_mode] = setup.has_snapshots;
  words[per_cpu] = setup.is_per_cpu;
  words[mtc_mask] = mtc.mask;
  words[mtc_period_mask] = mtc_period.mask;
  std::tie(words[crystal_numerator], words[crystal_denominator]) = crystal_ratio(setup);
  words[cyc_mask] = cyc.mask;
  open_file(setup, "max_nonturbo_ratio") >> words[nominal_ratio];
  return words;
}

}  // namespace perfhost::pt
