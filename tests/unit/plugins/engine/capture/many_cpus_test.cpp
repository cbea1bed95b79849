#include <fmt/format.h>

#include <csignal>

#include "engine/perfdata/reader.hpp"
#include "support/sandbox.hpp"
#include "support/simulated_cpus.hpp"

namespace perfhost::test {
namespace {

class RecordedCpus : public LiveSandbox, public ::testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    const int pid = std::stoi(
        output_of("timeout 60 awk 'BEGIN { for (;;) sprintf(\"%f\", ++n) }' >/dev/null 2>&1 &\n"
                  "until pgrep -P $! awk; do sleep 0.01; done; sleep 0.1"));
    real.emplace(pid, 300);
    kill(pid, SIGKILL);
  }

  std::vector<std::string> samples_in_file() const {
    std::vector<std::string> samples;
    perfdata::Reader reader(perfdata::Input::open(folder / "perf.data", false));
    for (auto records = reader.next(); !records.empty(); records = reader.next()) {
      for (const auto& [time, bytes] : records) {
        const kernel::Record record(bytes, kernel::ByteOrder::native);
        if (record.type() == PERF_RECORD_SAMPLE) samples.emplace_back(bytes, record.size());
      }
    }
    EXPECT_THAT(reader.warnings(), ::testing::IsEmpty());
    return samples;
  }

  std::optional<RealSamples> real;
};

// Halfway through a round, the process loses all its mappings. The truth is one thread's, in order.
TEST_P(RecordedCpus, GiveTheStacksThatOneThreadDoes) {
  const auto& taken = real.value();
  SimulatedCpus cpus(taken, 40, 16);
  RecorderOfCpus recorder(taken, cpus,
                          {.path = folder / "perf.data", .compression_level = GetParam()});
  ASSERT_EQ(recorder.groups.size(), 5);
  const auto& index = recorder.rewriter.index();
  const int pid =
      index.layout(0).head({taken.samples.front().data(), kernel::ByteOrder::native}).pid;
  std::multimap<std::uint64_t, std::string> by_time;
  const auto note = [&](std::string_view records) {
    kernel::for_each_record(records, [&](kernel::Record record) {
      by_time.emplace(index.time_of(record), std::string(record.data(), record.size()));
    });
  };
  note(taken.mappings);
  for (int round = 0; round < 6; ++round) {
    if (round == 4) {
      recorder.round.tracked.records =
          capture::ExistingState(taken.machine, taken.events, cpus.now() + 1'300'000)
              .describe_unknown_mappings(pid);
      note(recorder.round.tracked.records);
    }
    cpus.run(10, note);
    recorder.drain(cpus.now(), round != 2);
    if (round % 2 != 0) recorder.queue.settle(0);
  }
  recorder.queue.settle(0);
  recorder.files.close({});

  capture::Rewriter alone(taken.machine, taken.events, {});
  std::vector<std::string> expected;
  for (const auto& [time, bytes] : by_time) {
    const kernel::Record record(bytes.data(), kernel::ByteOrder::native);
    std::string out;
    alone.play(record, time, out);
    if (record.type() == PERF_RECORD_SAMPLE) expected.push_back(out);
  }
  EXPECT_EQ(recorder.files.totals().samples, 2400);
  EXPECT_TRUE(samples_in_file() == expected);
  // The first 46 of each CPU's 60 were taken while the process had its mappings.
  EXPECT_EQ(output_of("perfhost script -F ip,sym | grep -c 'cut: no unwinding'"),
            fmt::format("{}\n", 14 * 40));
  if (part_needs_perf()) {
    EXPECT_EQ(output_of("perf script -G -F time | wc -l"), "2400\n");
  }
}

INSTANTIATE_TEST_SUITE_P(Compression, RecordedCpus, ::testing::Values(0, 1));

}  // namespace
}  // namespace perfhost::test
