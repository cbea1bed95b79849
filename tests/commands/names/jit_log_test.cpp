// A JIT's names belong to the code that ran, however the recording travels.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class JitLog : public LiveSandbox {
 protected:
  ~JitLog() override { run("xargs rm -f <maps"); }

  void record(const std::string& options, const std::string& steps) const {
    output_of("[ -p ack ] || mkfifo control ack; " + recorder + options + " toy-jit " + steps +
              " >>maps");
  }

  // Of the generated code alone. `reader` ends in the words before the options of `script`.
  Counts named(const std::string& reader = "perfhost script") const {
    Counts counts;
    for (const auto& line : lines_of(reader + " -F ip,sym")) {
      if (line.starts_with("200000") && line[8] == ' ') ++counts[line.substr(9)];
    }
    return counts;
  }

  const std::string recorder =
      "perfhost record -q -e page-faults:u -c 1 --control fifo:control,ack ";
  const Counts both = {{"first", 100}, {"second", 30}};
  const std::string two_in_dump = "dump=first run=100 dump=second run=30";
  const std::string two_in_map = "map=first sync run=100 sync map=second sync run=30";
};

TEST_F(JitLog, TellsApartCodeAtOneAddressByAnyClock) {
  for (const std::string clock : {"", "-k mono", "-k boottime", "-k realtime"}) {
    // Two clocks are compared to within microseconds, unless the recorder is preempted.
    record(clock, "dump=first run=100 sleep=50 dump=second sleep=50 run=30");
    output_of("rm jit-*.dump");
    EXPECT_EQ(named(), both) << clock;
  }
}

TEST_F(JitLog, HasWhatAKilledJitNeverFlushed) {
  record("", "dump=first run=100 sync dump=second run=30 sync die");
  EXPECT_EQ(output_of("cat jit-*.dump"), "");
  EXPECT_EQ(named(), both);
  // A name so long that a part of the buffer is flushed.
  const std::string filler = "dump=" + std::string(5000, 'x');
  record("", "dump=first run=100 sync " + filler + " sync dump=second run=30 sync die");
  EXPECT_EQ(named(), both);
  record("", "dump=first run=100 dump=second run=30 sync dump=third run=5 die");
  auto counts = named();
  EXPECT_EQ(counts["second"], 30);
  EXPECT_EQ(counts["third"] + counts["[unknown]"], 5);
}

TEST_F(JitLog, IsNotNeededIfTheRecorderWasKilledAndTheDumpIsThere) {
  write("late.sh",
        "toy-jit dump=first run=100 sync sleep=1000 & sleep .6; kill -9 $PPID; wait; touch done");
  run("mkfifo control ack; " + recorder + "sh late.sh; until [ -e done ]; do sleep .1; done");
  EXPECT_EQ(named(), (Counts{{"first", 100}}));
}

TEST_F(JitLog, DatesTheLinesOfAPerfMap) {
  record("", two_in_map);
  EXPECT_EQ(named(), both);
  EXPECT_THAT(output_of("perfhost report -s dso,sym"), HasSubstr("[JIT] tid "));
}

TEST_F(JitLog, LeavesUnnamedWhatEitherOfTwoMayHaveRun) {
  record("", "map=first run=100 map=second run=30");
  auto counts = named();
  EXPECT_LE(counts["first"], 100);
  EXPECT_LE(counts["second"], 30);
  EXPECT_EQ(counts["first"] + counts["second"] + counts["[unknown]"], 130);
}

TEST_F(JitLog, OutlastsTheFilesAndTheNextProcessWithThatPid) {
  record("", two_in_map);
  output_of("echo 20000000 1000 later >$(head -1 maps); cp perf.data copy");
  EXPECT_EQ(named("perfhost script -i copy"), both);
  record("", "run=10");
  EXPECT_EQ(
      named(
          "echo 20000000 1000 later >/tmp/perf-$(perfhost script -F pid | tail -1 | xargs).map; "
          "echo /tmp/perf-$(perfhost script -F pid | tail -1 | xargs).map >>maps; perfhost script"),
      (Counts{{"[unknown]", 10}}));
}

TEST_F(JitLog, GoesThroughPipesAndInject) {
  for (const auto& steps : {two_in_dump, two_in_map}) {
    output_of("[ -p ack ] || mkfifo control ack; " + recorder + "-o - toy-jit " + steps +
              " 2>>maps >piped; xargs rm -f <maps; rm -f jit-*.dump\n"
              "perfhost inject -i piped -o file; perfhost inject -i file >again");
    for (const std::string reader :
         {"perfhost script -i piped", "cat piped | perfhost script", "perfhost script -i file",
          "cat file | perfhost script", "cat again | perfhost inject | perfhost script"}) {
      EXPECT_EQ(named(reader), both) << reader << ": " << steps;
    }
    EXPECT_EQ(samples_by("sym", "-i - <piped")["[.] second"], 30);
    if (part_needs_perf()) {
      EXPECT_EQ(samples_by("comm", "-i - <piped", "perf"), samples_by("comm", "-i piped"));
    }
  }
  EXPECT_EQ(named(recorder + "-o - toy-jit " + two_in_dump + " | perfhost script"), both);
}

TEST_F(JitLog, TakesNothingThatAnEarlierProcessLeft) {
  write("stale.sh",
        "map=/tmp/perf-$$.map; echo $map; echo 20000000 1000 stale >$map; touch -d yesterday $map\n"
        "exec toy-jit \"$@\"");
  output_of("mkfifo control ack; " + recorder + "sh stale.sh run=10 >>maps");
  EXPECT_EQ(named(), (Counts{{"[unknown]", 10}}));
  EXPECT_THAT(output_of("perfhost doctor perf.data || true"), HasSubstr("older than the process"));
  output_of(recorder + "sh stale.sh run=10 sync map=fresh run=5 >>maps");
  EXPECT_EQ(named(), (Counts{{"fresh", 15}}));
}

TEST_F(JitLog, KeepsAProcessApartFromItsChildAndItsNextProgram) {
  record("", "map=parent sync run=1 fork run=10 sync map=child sync run=100 join sync run=1000");
  auto counts = named();
  EXPECT_EQ(counts["parent"], 1011);
  EXPECT_EQ(counts["child"], 100);
  record("", "map=before sync run=100 sync exec run=10");
  EXPECT_EQ(named(), (Counts{{"before", 100}, {"[unknown]", 10}}));
}

TEST_F(JitLog, IsInEachFileOfASeriesAndInEachPartOfAnAppendedOne) {
  record("", "dump=first run=100");
  record("--append", "map=second run=30");
  output_of("rm jit-*.dump; xargs rm -f <maps");
  EXPECT_EQ(named(), both);
  write("switch.sh", "toy-jit map=first sync run=100 sleep=1500 sync run=30");
  output_of(recorder + "--switch-output=1s sh switch.sh >>maps; xargs rm -f <maps");
  EXPECT_EQ(named("for file in perf.data.2*; do perfhost script -i $file -F ip,sym; done; :"),
            (Counts{{"first", 130}}));
}

TEST_F(JitLog, IsAppendedToARecordingByTheKernelsClock) {
  record("", "run=1");
  // As 1.0 wrote them: without use_clockid, which is bit 25 of the flags, and clockid.
  auto bytes = read("perf.data");
  struct {
    std::uint64_t step, offset, size;
  } attributes{};
  bytes.copy(reinterpret_cast<char*>(&attributes), sizeof attributes, 16);
  for (std::uint64_t at = 0; at < attributes.size; at += attributes.step) {
    bytes[attributes.offset + at + 40 + 3] &= ~2;
    bytes[attributes.offset + at + 92] = 0;
  }
  write("perf.data", bytes);
  record("--append", "dump=first run=100 sleep=50 dump=second sleep=50 run=30");
  output_of("rm jit-*.dump");
  EXPECT_THAT(output_of("perfhost evlist -v"), Not(HasSubstr("clockid")));
  EXPECT_EQ(named(), (Counts{{"[unknown]", 1}, {"first", 100}, {"second", 30}}));
}

TEST_F(JitLog, SaysThatAMapIsTooLarge) {
  write("large.sh", "map=/tmp/perf-$$.map; echo $map; truncate -s 1025M $map; exec toy-jit run=10");
  output_of("mkfifo control ack; " + recorder + "sh large.sh >>maps");
  EXPECT_THAT(output_of("perfhost doctor perf.data || true"), HasSubstr("over the limit of 1 GiB"));
}

class JitFilesOfPerf : public JitLog {
 protected:
  void SetUp() override {
    JitLog::SetUp();
    if (!IsSkipped() && !has_perf()) GTEST_SKIP() << "perf is not installed";
  }

  void record_with_perf(const std::string& steps) const {
    output_of("perf record -q -N --no-bpf-event -e page-faults:u -c 1 toy-jit " + steps +
              " >>maps");
  }
};

TEST_F(JitFilesOfPerf, NeedNoClockInCommon) {
  record_with_perf("dump=first run=100 sleep=500 dump=second sleep=500 run=30");
  EXPECT_EQ(named(), both);
}

TEST_F(JitFilesOfPerf, LeaveUnnamedWhatFollowsATornDump) {
  record_with_perf("dump=first run=100 sleep=300 dump=second sleep=300 dump=third run=30");
  output_of("touch -r jit-*.dump date; truncate -s -3 jit-*.dump; touch -r date jit-*.dump");
  EXPECT_EQ(named(), (Counts{{"first", 100}, {"[unknown]", 30}}));
  EXPECT_THAT(output_of("perfhost doctor perf.data || true"), HasSubstr("had not written all"));
}

TEST_F(JitFilesOfPerf, AreRefusedIfTheyAreOfAnotherTime) {
  record_with_perf("map=first run=100");
  EXPECT_EQ(named(), (Counts{{"first", 100}}));
  for (const std::string date : {"'1 hour ago'", "'1 minute'"}) {
    output_of("touch -d " + date + " $(cat maps)");
    EXPECT_EQ(named(), (Counts{{"[unknown]", 100}})) << date;
  }
}

TEST_F(JitFilesOfPerf, LeaveUnnamedAnAddressThatWasUsedAgain) {
  record_with_perf("map=first run=100 map=second run=30");
  EXPECT_EQ(named(), (Counts{{"[unknown]", 130}}));
}

}  // namespace
}  // namespace perfhost::test
