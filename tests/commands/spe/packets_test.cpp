// Packets, and traces that are damaged or have gaps.
#include "spe.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAreArray;

class SpePackets : public Spe {
 protected:
  void write_bytes(const std::string& trace) const {
    SpeRecording recording({});
    recording.add_trace(0, trace);
    write("perf.data", recording.file());
  }
};

TEST_F(SpePackets, ADumpListsThem) {
  const auto packet = Operation::packet;
  write_bytes(Operation{.address = 0x600010,
                        .physical_address = 0x80010,
                        .events = 0x16,
                        .source = 9,
                        .context = 100,
                        .ticks = 77}
                  .bytes() +
              std::string(20, '\0') + packet(0x48, 0x2e) + packet(0x49, 0x1f) + packet(0x49, 0xbc) +
              packet(0x49, 4) + packet(0x4a, 2) + packet(0x62, 0x20880) + '\x21' +
              packet(0x9b, 300) + "\xff\1\1\1\1");
  EXPECT_THAT(
      lines_of(R"(perfhost report -D | sed -n '/ARM SPE data/,/^$/p' | cut -c 63- | uniq)"),
      ElementsAre("PC 0x401000 el0 ns=1", "CONTEXT 0x64 el2", "LAT 5 ISSUE", "LAT 10 TOT",
                  "EV RETIRED L1D-ACCESS TLB-ACCESS", "LD GP-REG", "VA 0x600010", "LAT 1 XLAT",
                  "PA 0x80010 ns=1 ch=0 pat=0", "DATA-SOURCE 9", "TS 77", "PAD",
                  "SVE-OTHER EVLEN 128 FP PRED", "ST AT EXCL AR", "LD EVLEN 256 PRED SG",
                  "LD SIMD-FP", "B IND", "EV MISPRED ALIGNMENT SVE-PARTIAL-PRED", "LAT 300",
                  "Bad packet!", "END", "PAD"));
  expect_as_perf(R"(report -D | sed -n '/PMU Type/p; /ARM SPE data/,/^$/p' | grep .)");
}

TEST_F(SpePackets, DamageCostsOneRecordAndIsReported) {
  auto operations = make_operations(600);
  const auto damaged = [&](std::size_t index, const std::string& bytes) {
    const std::span all(operations);
    write_bytes(trace_of(all.first(index)) + bytes + trace_of(all.subspan(index + 1)));
    auto lines = all_ips();
    ASSERT_EQ(lines.size(), operations.size());
    EXPECT_THAT(lines[index], HasSubstr("code 3: Bad packet"));
    lines[index] = hex(operations[index].ip);
    EXPECT_THAT(lines, ElementsAreArray(ips_of(operations)));
  };
  const auto whole = operations[300].bytes();
  damaged(300, whole.substr(0, 14) + '\xff' + whole.substr(15));
  damaged(300, whole.substr(0, 20) + std::string(12, '\0'));  // The buffer was full.
  damaged(0, "\xff\xff" + whole.substr(9));
  EXPECT_THAT(run("perfhost report").err, HasSubstr("1 instruction trace errors"));
}

TEST_F(SpePackets, ASnapshotMayStartAnywhereInARecord) {
  const auto operations = make_operations(6);
  const std::span all(operations);
  const auto trace = trace_of(all);
  SpeRecording recording({});
  const auto count = static_cast<std::int32_t>(operations.front().bytes().size());
  for (std::int32_t cut = 1; cut <= count; ++cut)
    recording.add_trace(cut, trace.substr(static_cast<std::size_t>(cut)), 4096 + cut);
  write("perf.data", recording.file());
  Lines expected;
  for (const auto& ip : ips_of(all.subspan(1)))
    expected.push_back(std::to_string(count) + " " + ip);
  EXPECT_THAT(script("--itrace=ie -F ip | uniq -c"), ElementsAreArray(expected));
}

// perf shows the shared part twice.
TEST_F(SpePackets, WhatSnapshotsShareComesOnce) {
  const auto operations = make_operations(900);
  const std::span all(operations);
  const auto trace = trace_of(all);
  const auto end_of = [&](std::size_t count) { return trace_of(all.first(count)).size(); };
  SpeRecording recording({});
  const auto snapshot = [&](std::size_t begin, std::size_t end) {
    recording.add_trace(0, trace.substr(begin, end - begin), begin);
  };
  snapshot(0, end_of(300));
  snapshot(end_of(200) + 3, end_of(500));
  snapshot(end_of(699) + 5, trace.size());
  write("perf.data", recording.file());
  auto expected = ips_of(all);
  expected.erase(expected.begin() + 500, expected.begin() + 700);
  EXPECT_THAT(all_ips(), ElementsAreArray(expected));
}

TEST_F(SpePackets, LossesAreToldOf) {
  SpeRecording recording({});
  recording.flag_buffer(PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_COLLISION);
  recording.add_trace(0, trace_of(make_operations(3)));
  write("perf.data", recording.file());
  EXPECT_THAT(all_ips(), Contains(HasSubstr("code 8: Lost trace data")));
  EXPECT_THAT(run("perfhost report").err, HasSubstr("record with a larger -c"));
}

}  // namespace
}  // namespace perfhost::test
