// Intel's Branch Trace Store: a record for each taken branch, with no time.
#include <fmt/format.h>

#include "decoders/x86/code_reader.hpp"
#include "decoders/x86/info_words.hpp"

namespace perfhost::x86 {
namespace {

struct Record {
  std::uint64_t from;  // 0 where the trace begins.
  std::uint64_t to;    // 0 where it ends.
  std::uint64_t flags;

  static Record at(TraceBytes bytes) {
    Record record{};
    memcpy(&record, bytes.data(), sizeof(record));
    return record;
  }
  bool was_predicted() const { return (flags & 0x10) != 0; }
  bool enters_kernel() const { return from >> 63 == 0 && to >> 63 != 0; }
};

class BtsCursor {
 public:
  void start(const TracePiece& piece) {
    piece_ = piece;
    rest_ = piece.bytes();
    code_.start(piece_);
    code_.set_time(piece.reference());
  }

  bool advance(Steps& steps) {
    if (rest_.empty()) return false;
    const auto record = Record::at(rest_);
    rest_ = rest_.subspan(sizeof(Record));
    if (record.from == 0 && record.to == 0) return true;  // Padding.
    perfhost_step step{record.from,          record.to, nullptr,
                       PERFHOST_FLOW_BRANCH, 0,         PERFHOST_STEP_BRANCH};
    if (record.from == 0 || record.to == 0) {
      step.flow |= record.from == 0 ? PERFHOST_FLOW_TRACE_BEGIN : PERFHOST_FLOW_TRACE_END;
    } else if (const auto* block = code_.block_at(record.from)) {
      classify(record, *block, step);
    } else {
      steps.add(missing_code(piece_, record.from));
      step.flow = 0;
    }
    steps.add(step);
    return true;
  }

 private:
  static void classify(const Record& record, const Block& block, perfhost_step& step) {
    step.flow = block.count() == 1 ? block.flow : 0;
    if (record.enters_kernel() && (step.flow & PERFHOST_FLOW_SYSTEM_CALL) == 0) {
      step.flow = PERFHOST_FLOW_BRANCH | PERFHOST_FLOW_CALL | PERFHOST_FLOW_ASYNCHRONOUS |
                  PERFHOST_FLOW_INTERRUPT;
    } else {
      step.data = block.lengths.data();
      step.count = 1;
    }
  }

  TracePiece piece_;
  TraceBytes rest_;
  CodeReader code_;
};

class BtsTrace {
 public:
  using Cursor = BtsCursor;
  static constexpr std::uint32_t abilities =
      PERFHOST_DECODER_BRANCHES | PERFHOST_DECODER_PER_THREAD;
  static constexpr std::uint32_t record_size = sizeof(Record);

  static std::vector<std::uint64_t> info(const TraceSetup& setup, const perf_event_attr& event) {
    auto words = InfoWords::start(setup, event.type);
    words.push_back(setup.has_snapshots);
    return words;
  }
  static std::uint64_t read_clock() { return read_ticks(); }

  explicit BtsTrace(const TraceSource& source) : words_(source, snapshot_word + 1) {}

  TraceTraits traits() const {
    return {.pmu_type = words_.pmu_type(),
            .timing = PERFHOST_TIMING_BUFFER,
            .has_snapshots = words_[snapshot_word] != 0,
            .clock = words_.clock()};
  }

  std::string info_text() const {
    return fmt::format("{}  Snapshot mode      {}\n", words_.start_text(19), words_[snapshot_word]);
  }

  void dump(TraceBytes bytes, const TextOutput& write) const {
    write(fmt::format(".\n. ... Intel BTS data: size {} bytes\n", bytes.size()));
    for (std::size_t offset = 0; offset < bytes.size(); offset += record_size) {
      const auto rest = bytes.subspan(offset);
      write(hex_columns(offset, rest.first(std::min(rest.size(), sizeof(Record))), record_size));
      if (rest.size() < record_size) return write(" Bad record!\n");
      const auto record = Record::at(rest);
      write(fmt::format(" {:x} -> {:x} {}\n", record.from, record.to,
                        record.was_predicted() ? "pred" : "miss"));
    }
  }

 private:
  static constexpr std::size_t snapshot_word = 5;

  InfoWords words_;
};

}  // namespace
}  // namespace perfhost::x86

PERFHOST_PLUGIN(perfhost::decoder<perfhost::x86::BtsTrace>("intel-bts", "Intel Branch Trace Store",
                                                           "2,intel_bts"))
