// The options of record that say what the samples are and hold, and what it prints.
#include "stepped_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;

using SampleContent = SteppedRecording;

TEST_F(SampleContent, APeriodDoesNotChangeTheRate) {
  EXPECT_THAT(output_of("perfhost record -P -e cpu-clock:u -c 100000 true; perfhost evlist -v"),
              HasSubstr("|PERIOD"));
  EXPECT_THAT(output_of("perfhost record --no-period -e faults:u true; perfhost evlist -v"),
              Not(HasSubstr("|PERIOD")));
  EXPECT_THAT(lines_of("taskset -c 0 " + record + "-P -c 10 known-counts writes 30\n" +
                       "perfhost script -F period"),
              ElementsAre("10", "10", "10"));
}

TEST_F(SampleContent, NoSamplesLeavesProcessesAndCounts) {
  output_of(record + "-n -s --call-graph auto known-counts thread writes 41");
  expect_writes("perf.data", 0);
  const auto dump = output_of("perfhost script -D");
  EXPECT_THAT(dump, AllOf(HasSubstr("PERF_RECORD_MMAP2"), HasSubstr("PERF_RECORD_READ")));
  expect_failure(record + "-n --off-cpu true", "cannot be combined");
}

TEST_F(SampleContent, RunningTimesComeWithTheCountsOfAGroup) {
  output_of("perfhost record --running-time -e \"{" + writes +
            ",faults:u}:S\" known-counts writes 3");
  EXPECT_THAT(lines_of("perfhost evlist -v"), Each(HasSubstr("TOTAL_TIME_RUNNING")));
  EXPECT_THAT(output_of("perfhost script -F event | grep -c mem:"), "3\n");
  EXPECT_THAT(run(record + "--running-time true").err, HasSubstr("modifier S"));
}

TEST_F(SampleContent, StacksAreOfOneSideOnRequest) {
  if (run("perfhost stat -e cs:k true").status != 0) GTEST_SKIP() << "may not sample the kernel";
  // A switch happens in the kernel, under a call from the program.
  const auto files = [&](const std::string& options) {
    return output_of("perfhost record -c 1 -e cs " + options + " sleep 0.01\n" +
                     "perfhost script -F ip,dso");
  };
  for (const std::string mode : {"", " --call-graph auto", " --call-graph dwarf"}) {
    // A process that is ending has no stack, and then the sample's own address is shown alone.
    EXPECT_THAT(files("--user-callchains" + mode),
                AllOf(HasSubstr("libc"), Not(HasSubstr("kallsyms])\n\t"))))
        << mode;
    EXPECT_THAT(files("--kernel-callchains" + mode),
                AllOf(HasSubstr("kernel.kallsyms"), Not(HasSubstr("libc"))))
        << mode;
    EXPECT_THAT(output_of("perfhost evlist -v"), Not(HasSubstr("STACK_USER"))) << mode;
  }
  expect_failure(record + "--user-callchains --kernel-callchains true", "cannot be combined");
}

TEST_F(SampleContent, AStrictFrequencyIsNotLowered) {
  const std::string too_fast = "perfhost record -e faults:u -F 2000000000 ";
  EXPECT_THAT(run(too_fast + "true").err, HasSubstr("Captured and wrote"));
  expect_failure(too_fast + "--strict-freq touch ran", "cannot sample at 2000000000 Hz");
  EXPECT_FALSE(std::filesystem::exists(folder / "ran"));
  output_of("perfhost record -e faults:u -F max --strict-freq true");
}

TEST_F(SampleContent, TheRecordersOwnTracepointsCanBeLeftOut) {
  expect_failure(record + "--exclude-perf true", "names a tracepoint");
  if (with_tracefs().empty()) GTEST_SKIP() << "needs tracefs";
  // With --aio another thread writes. The program waits until it has.
  write("work.sh", "echo; until [ -s perf.data ]; do sleep 0.01; done; echo $PPID >recorder");
  const auto own_calls = [&](const std::string& options) {
    const auto pids = lines_of("rm -f perf.data; " + with_tracefs() +
                               "perfhost record -a --synth no -e syscalls:sys_enter_write "
                               "-e syscalls:sys_enter_sendto --aio " +
                               options + " sh work.sh >/dev/null; perfhost script -F pid");
    EXPECT_THAT(pids, Not(IsEmpty()));
    return std::ranges::count(pids, content_lines(read("recorder")).at(0));
  };
  EXPECT_GT(own_calls(""), 0);
  EXPECT_EQ(own_calls("--exclude-perf"), 0);
}

TEST_F(SampleContent, TheFirstAndLastTimesAreInTheHeader) {
  const auto times = lines_of(record + "--timestamp-boundary known-counts writes 9\n" +
                              "perfhost script -F time | tr -d :");
  EXPECT_THAT(output_of("perfhost report --header-only"),
              AllOf(HasSubstr("first sample : " + times.front()),
                    HasSubstr("last sample : " + times.back())));
}

TEST_F(SampleContent, TheLastLinesArePerfsUnderItsName) {
  const auto lines = [&](const std::string& options) {
    return content_lines(run("$BUILD/lib/perfhost/bin/perf record -e " + writes + " " + options +
                             " known-counts writes 7 >/dev/null")
                             .err);
  };
  const auto woken = MatchesRegex(R"(\[ perf record: Woken up [0-9]+ times to write data \])");
  const auto wrote = [](const std::string& rest) {
    return MatchesRegex(R"(\[ perf record: Captured and wrote [0-9]\.[0-9]{3} MB )" + rest +
                        " \\]");
  };
  EXPECT_THAT(lines(""), ElementsAre(woken, wrote(R"(perf.data \(7 samples\))")));
  EXPECT_THAT(lines("-o -"), ElementsAre(woken, wrote("-")));
  EXPECT_THAT(lines("-n"), ElementsAre(woken, wrote("perf.data")));
  EXPECT_THAT(lines("-z"), Contains(wrote(R"(.*, compressed \(original .* MB, ratio is .*\))")));
  EXPECT_THAT(lines("--switch-output"),
              ElementsAre(woken, MatchesRegex(R"(\[ perf record: Dump perf.data.[0-9]{16} \])"),
                          wrote("perf.data.<timestamp>")));
  EXPECT_THAT(lines("-q"), IsEmpty());
}

}  // namespace
}  // namespace perfhost::test
