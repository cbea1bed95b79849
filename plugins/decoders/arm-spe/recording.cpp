#include "recording.hpp"

#include <fstream>

#include "settings.hpp"

namespace perfhost::spe {
namespace {

// The shortest period that the core's maker recommends.
std::uint64_t usual_period(const TraceSetup& setup) {
  constexpr std::uint64_t longest_recommended = 4096;
  std::uint64_t period = 0;
  std::ifstream(std::string(setup.pmu_folder) + "/caps/min_interval") >> period;
  return period != 0 ? period : longest_recommended;
}

}  // namespace

void complete_attributes(const TraceSetup& setup, perf_event_attr& attributes) {
  std::uint64_t usual = timestamps_bit;
  if ((attributes.sample_type & PERF_SAMPLE_PHYS_ADDR) != 0) usual |= physical_addresses_bit;
  attributes.config |= usual & ~setup.given_config;
  if (setup.is_per_cpu != 0 && (attributes.config & timestamps_bit) == 0) {
    throw Error(
        "with ts_enable=0, threads cannot be told apart in a CPU's trace: add --per-thread");
  }
  if (attributes.sample_period == 0) attributes.sample_period = usual_period(setup);
  // The driver ignores these. They tell readers what the trace has.
  attributes.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
  if ((attributes.config & physical_addresses_bit) != 0)
    attributes.sample_type |= PERF_SAMPLE_PHYS_ADDR;
}

// The first version, which every perf reads.
std::vector<std::uint64_t> make_info(const TraceSetup& setup, const perf_event_attr& attributes) {
  return {attributes.type, setup.is_per_cpu};
}

}  // namespace perfhost::spe
