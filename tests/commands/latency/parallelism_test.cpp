#include <linux/perf_event.h>

#include <array>
#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

constexpr std::uint64_t first_event_id = 100;
constexpr std::uint64_t serial = 0xffff'ffff'c000'0000;
constexpr std::uint64_t parallel = serial + 0x1000;

// One thread runs alone for 100 units of time, and then with three others for another 100.
class KnownParallelism : public Sandbox {
 protected:
  void SetUp() override {
    recording.function(serial, "serial");
    recording.function(parallel, "parallel");
    for (std::uint64_t time = 1000; time < 1100; ++time) sample(time, 0, serial);
    for (std::uint32_t cpu = 1; cpu < 4; ++cpu) add_switch(1100, 1 + cpu, cpu, 0);
    for (std::uint64_t time = 1101; time <= 1200; ++time) {
      for (std::uint32_t cpu = 0; cpu < 4; ++cpu) sample(time, cpu, parallel);
    }
    write("perf.data", recording.file());
  }

  void sample(std::uint64_t time, std::uint32_t cpu, std::uint64_t ip) {
    recording.sample({.time = time, .ip = ip, .pid = 1 + cpu, .cpu = cpu, .in_kernel = true});
  }

  // The builder's own records have no thread or CPU, so this one comes with its trailer.
  void add_switch(std::uint64_t time, std::uint64_t pid, std::uint64_t cpu, std::uint16_t flags) {
    const std::array<std::uint64_t, 4> words = {pid << 32 | pid, time, cpu, first_event_id};
    recording.record(PERF_RECORD_SWITCH, flags,
                     {reinterpret_cast<const char*>(words.data()), sizeof(words)});
  }

  SyntheticRecording recording;
};

TEST_F(KnownParallelism, WeighsEachSampleByItsShareOfTheWallTime) {
  EXPECT_THAT(lines_of("perfhost report --latency -n -s symbol"),
              ElementsAre("50.00% 80.00% 400 [k] parallel", "50.00% 20.00% 100 [k] serial"));
  EXPECT_THAT(output_of("perfhost report --latency -s symbol --format csv"),
              ::testing::StartsWith("event,latency,overhead,symbol\n"));
}

TEST_F(KnownParallelism, SortsAndFiltersByIt) {
  EXPECT_EQ(samples_by("parallelism,symbol"),
            (Counts{{"1|[k] serial", 100}, {"4|[k] parallel", 400}}));
  EXPECT_THAT(lines_of("perfhost report --parallelism 1-2 -s symbol"),
              ElementsAre("20.00% [k] serial"));
  EXPECT_THAT(lines_of("perfhost report --latency --parallelism 4 -s symbol"),
              ElementsAre("50.00% 80.00% [k] parallel"));
}

TEST_F(KnownParallelism, CountsNoThreadThatIsBlockedOrPreempted) {
  add_switch(1201, 2, 1, PERF_RECORD_MISC_SWITCH_OUT);
  add_switch(1201, 3, 2, PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
  for (std::uint64_t time = 1202; time < 1302; ++time) sample(time, 0, serial);
  write("perf.data", recording.file());
  EXPECT_EQ(samples_by("parallelism"), (Counts{{"1", 100}, {"2", 100}, {"4", 400}}));
  EXPECT_THAT(lines_of("perfhost report --latency -s symbol"),
              ElementsAre("60.00% 33.33% [k] serial", "40.00% 66.67% [k] parallel"));
}

TEST_F(KnownParallelism, IsNotGuessed) {
  expect_failure("cat perf.data | perfhost report -i - --latency", "pipe");
  recording = {};
  for (std::uint32_t cpu = 0; cpu < 2; ++cpu) sample(1000, cpu, parallel);
  write("perf.data", recording.file());
  expect_failure("perfhost report --latency", "record with --latency");
  expect_failure("perfhost report -s parallelism", "record with --latency");
}

using LiveParallelism = LiveSandbox;

// How many threads get a CPU at once depends on the load, but the serial phase has just one.
TEST_F(LiveParallelism, ShowsTheSerialPhase) {
  output_of(
      "perfhost record -q --latency --call-graph auto $BUILD/tests/latency/timed-calls phases");
  const auto report = nlohmann::json::parse(
      output_of("perfhost report -s latency,symbol,parallelism -g none --format json"));
  double serial_latency = 0;
  double serial_overhead = 0;
  for (const auto& row : report["tables"][0]["rows"]) {
    EXPECT_LE(row["parallelism"], 5);
    if (row["symbol"] != "serial_phase") continue;
    EXPECT_EQ(row["parallelism"], 1);
    serial_latency += row["latency_children"].get<double>();
    serial_overhead += row["overhead_children"].get<double>();
  }
  EXPECT_NEAR(serial_overhead, 20, 5);
  EXPECT_GE(serial_latency, serial_overhead - 0.01);
}

}  // namespace
}  // namespace perfhost::test
