// Arm's Statistical Profiling Extension: the CPU follows one operation in many through its
// pipeline, and writes a record of it.
#include <array>

#include "packet_text.hpp"
#include "recording.hpp"
#include "settings.hpp"

namespace perfhost::spe {
namespace {

// These make the first of the events, in their order.
constexpr std::array sampled_events = {
    Happened::l1d_miss, Happened::l1d_access, Happened::llc_miss,      Happened::llc_access,
    Happened::tlb_miss, Happened::tlb_access, Happened::misprediction, Happened::remote_access};
constexpr std::uint32_t memory_bit = 1U << sampled_events.size();
constexpr std::uint32_t instructions_bit = memory_bit << 1;

std::uint32_t events_of(const Record& record) {
  std::uint32_t bits = instructions_bit | (record.access != Record::Access::none ? memory_bit : 0);
  for (std::size_t index = 0; index < sampled_events.size(); ++index) {
    if (record.has(sampled_events.at(index))) bits |= 1U << index;
  }
  return bits;
}

class SpeCursor {
 public:
  explicit SpeCursor(const Settings& settings) : settings_(settings) {}

  void start(const TracePiece& piece) {
    piece_ = piece;
    encoding_ = settings_.encoding_on(piece.cpu());
    reader_ = RecordReader(piece.bytes());
    // A snapshot starts wherever the ring was last overwritten.
    if (piece.follows_gap() && piece.offset() != 0) reader_.seek();
  }

  bool advance(Steps& steps) {
    constexpr std::uint32_t bad_packet = 3;
    Record record;
    const auto outcome = reader_.next(record);
    if (outcome == RecordReader::Outcome::record) add_record(record, steps);
    if (outcome == RecordReader::Outcome::damage)
      steps.add(piece_.error(bad_packet, record.ip, "Bad packet"));
    return outcome != RecordReader::Outcome::end;
  }

 private:
  void add_record(const Record& record, Steps& steps) const {
    if (record.ticks) steps.add_time(*record.ticks);
    steps.add(
        piece_.operation(record.ip, record.target,
                         {.events = events_of(record),
                          .tid = static_cast<std::int64_t>(record.context.value_or(UINT64_MAX)),
                          .latency = record.latency,
                          .address = record.address,
                          .physical_address = record.physical_address,
                          .data_source = data_source_of(record, encoding_)}));
  }

  const Settings& settings_;
  TracePiece piece_;
  Encoding encoding_ = Encoding::unknown;
  RecordReader reader_;
};

class SpeTrace : public Settings {
 public:
  using Cursor = SpeCursor;
  using Settings::Settings;

  static constexpr std::uint32_t abilities = PERFHOST_DECODER_OPERATIONS;
  static constexpr std::array events = {
      trace_event("l1d-miss", PERF_COUNT_HW_CACHE_MISSES, 'f'),
      trace_event("l1d-access", PERF_COUNT_HW_CACHE_REFERENCES, 'f'),
      trace_event("llc-miss", PERF_COUNT_HW_CACHE_MISSES, 'm'),
      trace_event("llc-access", PERF_COUNT_HW_CACHE_REFERENCES, 'm'),
      trace_event("tlb-miss", PERF_COUNT_HW_CACHE_MISSES, 't'),
      trace_event("tlb-access", PERF_COUNT_HW_CACHE_REFERENCES, 't'),
      trace_event("branch-miss", PERF_COUNT_HW_BRANCH_MISSES, 'b'),
      trace_event("remote-access", PERF_COUNT_HW_CACHE_MISSES, 'a'),
      trace_event("memory", PERF_COUNT_HW_CACHE_REFERENCES, 'M'),
      trace_event("instructions", PERF_COUNT_HW_INSTRUCTIONS, 'i')};
  static constexpr auto configure = complete_attributes;
  static constexpr auto info = make_info;

  static std::size_t find_sync(TraceBytes bytes, std::size_t from) {
    return find_record(bytes, from);
  }
  static void dump(TraceBytes bytes, const TextOutput& write) { dump_packets(bytes, write); }
};

}  // namespace
}  // namespace perfhost::spe

PERFHOST_PLUGIN(perfhost::decoder<perfhost::spe::SpeTrace>("arm-spe",
                                                           "Arm Statistical Profiling Extension",
                                                           "4,arm_spe"))
