// What `script` adds to samples, or leaves out of them, when it is asked to.
#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ScriptViews = Sandbox;

constexpr auto words = CustomRecording::words;
constexpr auto pair = CustomRecording::pair;

TEST_F(ScriptViews, MetricsFollowTheLastCountOfAGroup) {
  CustomRecording recording;
  perf_event_attr attributes{.sample_period = 7, .sample_type = PERF_SAMPLE_READ};
  attributes.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
  for (const auto* name : {"cycles", "instructions", "cache-references", "cache-misses"}) {
    recording.event(name, attributes);
    ++attributes.config;
  }
  recording.feature(17, words({pair(1, 8)}) + CustomRecording::padded("all") + words({pair(0, 4)}));
  recording.sample(0, 1, 0x10, words({4, 1000, 100, 2500, 101, 40, 102, 10, 103}));
  recording.sample(0, 2, 0x10, words({4, 3000, 100, 3000, 101, 40, 102, 10, 103}));
  write("perf.data", recording.bytes());
  EXPECT_THAT(lines_of("perfhost script -F tid,period,metric"),
              ElementsAre("5 1000", "5 2500", "5 40", "5 10", "5 metric: 2.50 insn per cycle",
                          "5 metric: 25.00% of all cache refs", "5 2000", "5 500",
                          "5 metric: 0.25 insn per cycle"));
  write("perf.data", SyntheticRecording().file());
  expect_failure("perfhost script -F +metric", "needs the counts of a group");
}

TEST_F(ScriptViews, BlocksWithoutTheirCodeAreToldOf) {
  CustomRecording recording;
  recording.event("cycles", {.sample_period = 1, .sample_type = PERF_SAMPLE_BRANCH_STACK});
  recording.feature(6, words({64}).substr(0, 4) + std::string("x86_64").append(58, '\0'));
  recording.sample(0, 1, 0x40, words({2, 0x30, 0x40, 0, 0x10, 0x20, 0}));
  write("perf.data", recording.bytes());
  const auto outcome = run("perfhost script -F ip,brstackinsn");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("whose code is not on this machine"));
}

TEST_F(ScriptViews, LatencyShowsTheStateOfTheCpuAtATracepoint) {
  CustomRecording recording;
  recording.event("a:b", {.type = PERF_TYPE_TRACEPOINT,
                          .sample_period = 1,
                          .sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_RAW});
  // The flags follow the type, and the depths follow them.
  for (const std::uint64_t state : {0x0000, 0x020d, 0x11b4, 0x0049})
    recording.sample(0, 1, 0x10, words({3, pair(4, state << 16)}));
  write("perf.data", recording.bytes());
  EXPECT_EQ(output_of("perfhost script -L -F comm,cpu"),
            "      :5   3 ..... \n      :5   3 dnh2. \n      :5   3 bNs11 \n      :5   3 d.Z.. \n");
}

TEST_F(ScriptViews, AStackEndsAtTheFunctionsOfStopBt) {
  SyntheticRecording recording;
  recording.with_stacks = true;
  constexpr std::uint64_t start = 0xffffffffa0000000;
  for (std::uint64_t index = 0; const auto* name : {"inner", "middle", "outer"})
    recording.function(start + 0x1000 * index++, name);
  // So many that the text of the whole stack is kept.
  for (std::uint64_t time = 1; time <= 100; ++time) {
    recording.sample({.time = time,
                      .ip = start,
                      .in_kernel = true,
                      .callers = {start + 0x1004, start + 0x2004}});
  }
  write("perf.data", recording.file());
  const auto frames = [this](const std::string& options) {
    return lines_of("perfhost script " + options + " | awk '/^\\t/ { print $2 }' | sort | uniq -c");
  };
  EXPECT_THAT(frames("-F ip,sym --stop-bt absent"),
              ElementsAre("100 inner", "100 middle", "100 outer"));
  for (const std::string fields : {"-F ip,sym", "-F misc,ip,sym"})
    EXPECT_THAT(frames(fields + " --stop-bt outer,middle"), ElementsAre("100 inner", "100 middle"));
  EXPECT_EQ(lines_of("perfhost script -F ip --stop-bt inner").size(), 100);
}

TEST_F(ScriptViews, DebugModeCountsWhatSortingCannotMend) {
  SyntheticRecording recording;
  for (const std::uint64_t time : {20, 10}) recording.sample({.time = time});
  write("perf.data", recording.file());
  EXPECT_EQ(output_of("perfhost script -d 2>&1"), "Misordered timestamps: 0\n");
  for (int round = 0; round < 3; ++round) recording.end_round();
  recording.sample({.time = 5});
  write("perf.data", recording.file());
  EXPECT_THAT(output_of("perfhost script -d 2>&1"),
              HasSubstr("Samples misordered, previous: 20 this: 5\nMisordered timestamps: 1\n"));
}

TEST_F(ScriptViews, AllCpusReachesTheRecorderOfAnInstalledScript) {
  output_of("mkdir -p own/scripts/python/bin");
  write("own/scripts/python/bin/echo-record", "echo record \"$@\"\n");
  write("own/scripts/python/bin/echo-report", "cat\n");
  const std::string script = "PERF_EXEC_PATH=own perfhost script ";
  EXPECT_EQ(output_of(script + "record echo true"), "record true\n");
  EXPECT_EQ(output_of(script + "-a record echo true"), "record -a true\n");
  EXPECT_EQ(output_of(script + "--all-cpus echo true"), "record -a -q -o - true\n");
}

}  // namespace
}  // namespace perfhost::test
