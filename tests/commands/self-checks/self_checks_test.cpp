#include <algorithm>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using testing::Each;
using testing::EndsWith;
using testing::SizeIs;

class SelfChecks : public LiveSandbox {
 protected:
  // All of these checks must fail, and the command with them.
  Lines failures(const std::string& prefix, const std::string& numbers) const {
    const auto outcome = run(prefix + " perfhost test " + numbers);
    const auto lines = content_lines(outcome.out);
    EXPECT_EQ(outcome.status, 1) << prefix;
    EXPECT_THAT(lines, SizeIs(std::ranges::count(numbers, ' ') + 1)) << prefix;
    EXPECT_THAT(lines, Each(HasSubstr(": FAILED! ("))) << prefix;
    return lines;
  }

  static std::string lie(const std::string& kind) {
    return "LD_PRELOAD=$BUILD/tests/self-checks/liblying-kernel.so LIE=" + kind;
  }
};

TEST_F(SelfChecks, PassAndLeaveNothingBehind) {
  write(".perfconfig", "[report]\npercent-limit = 40\nsort_order = dso\nchildren = true\n");
  const auto lines = lines_of("mkdir tmp && TMPDIR=$PWD/tmp " + with_tracefs() + "perfhost test");
  EXPECT_THAT(lines, SizeIs(23));
  for (const auto& line : lines) {
    const bool may_skip = line.find("hardware") != line.npos || line.find("Break") != line.npos ||
                          (line.find("tracepoint") != line.npos && with_tracefs().empty());
    if (may_skip && line.find(": Skip (") != line.npos) continue;
    EXPECT_THAT(line, EndsWith(": Ok"));
  }
  EXPECT_EQ(output_of("ls -A tmp; ls -d perf.data .debug 2>/dev/null; true"), "");
}

TEST_F(SelfChecks, PassForAnOrdinaryUser) {
  const auto prefix = as_ordinary_user();
  if (prefix.empty()) GTEST_SKIP() << "needs root, and a kernel that lets others profile";
  EXPECT_THAT(lines_of(prefix + "perfhost test parsing rows unwinding"), Each(EndsWith(": Ok")));
}

TEST_F(SelfChecks, FailWhenTheKernelDoesSomethingElse) {
  EXPECT_THAT(failures(lie("event"), "2 3 4 7 8 9 10 11 15 17 18").at(1),
              HasSubstr("page faults: got 0, expected from 100"));
  failures(lie("period"), "9 10");
  failures(lie("early"), "3 12");
  failures(lie("forward"), "15");
  failures(lie("stack"), "11 17");
}

TEST_F(SelfChecks, FailWhenABreakpointIsMisplaced) {
  if (output_of("perfhost test breakpoints").find("Skip") != std::string::npos)
    GTEST_SKIP() << "needs breakpoints";
  failures(lie("address"), "13 14");
}

TEST_F(SelfChecks, FailWhenTheFileDescribesAnotherMachine) {
  const auto simulated =
      R"(cpus=devices/system/cpu; mkdir -p sys/$cpus; cp /sys/$cpus/{online,present} sys/$cpus
      for each in /sys/$cpus/cpu[0-9]*; do
        mkdir -p .$each/topology; echo 77 | tee .$each/topology/{core,physical_package}_id >/dev/null
      done; SYSFS_PATH=$PWD/sys)";
  EXPECT_THAT(failures(simulated, "16").at(0), HasSubstr("got (77, 77"));
}

TEST_F(SelfChecks, FailWhenTheInstallationLacksAPlugin) {
  output_of(
      "mkdir -p bin lib/perfhost/plugins && cp $BUILD/bin/perfhost bin && "
      "ln -s $BUILD/lib/perfhost/plugins/*.so lib/perfhost/plugins && "
      "ln -s $BUILD/lib/perfhost/*.so lib/perfhost && rm lib/perfhost/plugins/report.so");
  EXPECT_THAT(failures("PATH=$PWD/bin", "10").at(0), HasSubstr("unknown command 'report'"));
}

TEST_F(SelfChecks, OneThatCrashesFailsAlone) {
  EXPECT_THAT(failures("ulimit -c 0; " + lie("crash"), "3 12"), Each(HasSubstr("Aborted")));
}

TEST_F(SelfChecks, AreSkippedWithTheReasonInAContainer) {
  auto lines = lines_of("without-perf-events perfhost test");
  EXPECT_EQ(lines.at(0), "1: Parse events : Ok");
  EXPECT_EQ(lines.back(), "23: Symbols : Ok");
  lines = {lines.begin() + 1, lines.end() - 1};
  EXPECT_THAT(lines, Each(HasSubstr(": Skip (")));
  EXPECT_THAT(lines.at(1), HasSubstr("seccomp"));
}

TEST_F(SelfChecks, AreChosenByNumberOrWord) {
  EXPECT_THAT(lines_of("perfhost test list"), SizeIs(23));
  EXPECT_THAT(lines_of("perfhost test list 1 BREAK"),
              ElementsAre("1: Parse events", "13: Breakpoints on data", "14: Breakpoints on code"));
  EXPECT_THAT(lines_of("perfhost test 1 'event times' -F -s 1"),
              ElementsAre("1: Parse events : Skip (as asked)", "12: Event times : Ok"));
  EXPECT_THAT(output_of("perfhost test -v sort"),
              testing::AllOf(HasSubstr("$ perfhost record"), HasSubstr("70,first")));
  expect_failure("perfhost test 99", "no check matches '99'");
  expect_failure("perfhost test -s unwnd", "no check matches 'unwnd'");
  expect_failure("perfhost test -w row", "Did you mean: rows");
}

}  // namespace
}  // namespace perfhost::test
