#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

using ProfileCommand = LiveSandbox;

// With small stack copies, the buffer holds all the samples however late it is drained.
constexpr auto every_fault = "perfhost profile -e faults:u -c 1 --call-graph auto,2048 ";

TEST_F(ProfileCommand, PrintsTheTopOfTheReportAndWritesAPage) {
  const auto rows = lines_of(every_fault + std::string("-- tree-optimised"));
  ASSERT_EQ(rows.size(), 10);
  EXPECT_THAT(rows[0], EndsWith("% 400 tree-optimised [.] tree::touch"));
  EXPECT_EQ(rows, lines_of("perfhost report --stdio --no-children -g none -n -s dso,sym | "
                           "grep '%' | sed -n 1,10p"));
  EXPECT_THAT(read("perf.html"), StartsWith("<!doctype html>"));
  // The program has no frame pointers.
  EXPECT_THAT(output_of("perfhost export --format folded"),
              HasSubstr(";main;tree::left;tree::touch 300\n"));
}

TEST_F(ProfileCommand, TheRecordingNeedsNoBinaries) {
  output_of("cp $BUILD/tests/programs/tree-optimised gone");
  output_of("perfhost profile -e faults:u -c 1 ./gone && rm -r gone $HOME/.debug");
  EXPECT_THAT(output_of("perfhost export --format folded"),
              HasSubstr(";main;tree::left;tree::touch "));
}

TEST_F(ProfileCommand, SumsUpTheQualityOnce) {
  EXPECT_THAT(run("perfhost profile -e faults:u -c 100 known-counts faults 25000").err,
              HasSubstr("No flaw touches 1% of the samples"));
  expect_failure("perfhost record --quality -o - true", "--quality needs a regular file");
  output_of("strip -o bare $BUILD/tests/programs/tree-without-build-id");
  const auto command = every_fault + std::string("./bare");
  EXPECT_THAT(run(command).err, HasSubstr("(it is stripped)"));
  // On a terminal every reader has advice.
  EXPECT_EQ(output_of("script -qec '" + command + "' /dev/null | grep -c 'bare (it is stripped)'"),
            "1\n");
}

TEST_F(ProfileCommand, NamesBothFilesAfterTheOutput) {
  output_of("for name in a.html b.data c.v2; do perfhost profile -o $name true || exit; done");
  EXPECT_THAT(lines_of("ls"),
              ElementsAre("a.data", "a.html", "b.data", "b.html", "c.v2.data", "c.v2.html"));
}

TEST_F(ProfileCommand, AFailingCommandKeepsItsStatusAndItsProfile) {
  const auto outcome = run(every_fault + std::string("-q sh -c 'exit 3'"));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(read("perf.html"), StartsWith("<!doctype html>"));
}

TEST_F(ProfileCommand, FollowsARunningProcessUntilItIsInterrupted) {
  const auto rows = lines_of(R"(
      mkfifo in out
      known-counts wait faults 250 wait <in >out &
      exec 3>in 4<out
      read -u 4
      perfhost profile -e faults:u -c 1 -p $! -- sh -c 'echo >&3; read _ <&4; kill -INT $PPID; exec sleep 60'
      status=$?; echo >&3; wait; exit $status)");
  ASSERT_FALSE(rows.empty());
  EXPECT_THAT(rows[0], HasSubstr("% 250 known-counts"));
  EXPECT_THAT(read("perf.html"), StartsWith("<!doctype html>"));
}

TEST_F(ProfileCommand, ReplacesOnlyARecordingBesideThePage) {
  write("in.data", "precious");
  expect_failure("perfhost profile -o in.html touch ran", "in.data is not a recording");
  EXPECT_EQ(read("in.data"), "precious");
  EXPECT_THAT(lines_of("ls"), ElementsAre("in.data"));
  output_of("perfhost profile true && perfhost profile true && test -s perf.data.old");
}

TEST_F(ProfileCommand, TriesThePageFirstAndPrintsEvenIfItFailsLater) {
  expect_failure("mkdir d.html; perfhost profile -o d.html touch ran", "cannot write d.html");
  EXPECT_THAT(lines_of("ls"), ElementsAre("d.html"));
  const auto outcome = run(every_fault + std::string("sh -c 'mkdir perf.html; tree-optimised'"));
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("tree::touch"));
  EXPECT_THAT(outcome.err, HasSubstr("cannot write perf.html"));
}

TEST_F(ProfileCommand, RefusesBeforeItRunsAnything) {
  expect_failure("perfhost profile", "give a command, -p PID or -a");
  expect_failure("perfhost profile -o - touch ran", "expected the name of a file");
  expect_failure("perfhost profile -o missing/page.html touch ran",
                 "cannot write missing/page.html");
  expect_failure("perfhost profile -F often touch ran", "option --freq");
  expect_failure("perfhost profile -m large touch ran", "option --mmap-pages");
  EXPECT_EQ(run("perfhost profile no-such-program").status, 127);
  EXPECT_EQ(output_of("ls"), "");
}

}  // namespace
}  // namespace perfhost::test
