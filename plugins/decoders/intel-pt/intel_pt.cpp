// Intel Processor Trace.
#include "packet_text.hpp"
#include "recording.hpp"
#include "walker.hpp"

namespace perfhost::pt {
namespace {

class Trace : public Settings {
 public:
  using Cursor = Walker;
  using Settings::Settings;

  static constexpr std::uint32_t abilities =
      PERFHOST_DECODER_INSTRUCTIONS | PERFHOST_DECODER_BRANCHES | PERFHOST_DECODER_TRANSACTIONS |
      PERFHOST_DECODER_IN_SAMPLES;
  static constexpr auto events = all_events;
  static constexpr auto payload_text = describe_payload;
  static constexpr auto configure = complete_config;
  static constexpr auto info = make_info;
  static constexpr auto read_clock = x86::read_ticks;

  TraceTraits traits() const {
    return {.pmu_type = words.pmu_type(),
            .timing = has_times ? PERFHOST_TIMING_STEPS : PERFHOST_TIMING_NONE,
            .has_snapshots = words[snapshot_mode] != 0,
            .clock = words.clock()};
  }

  static std::size_t find_sync(TraceBytes bytes, std::size_t from) {
    return find_segment(bytes, from);
  }
  std::string info_text() const { return text(); }
  void dump(TraceBytes bytes, const TextOutput& write) const { dump_packets(*this, bytes, write); }
};

}  // namespace
}  // namespace perfhost::pt

PERFHOST_PLUGIN(perfhost::decoder<perfhost::pt::Trace>("intel-pt", "Intel Processor Trace",
                                                       "1,intel_pt"))
