// A command that fails or is interrupted costs no file, and leaves none.
#include <fmt/format.h>

#include <csignal>

#include "writers.hpp"

namespace perfhost::test {
namespace {

using EarlierFiles = Writers;

TEST_F(EarlierFiles, OutlastACommandThatCannotStart) {
  for (const auto& runner : runners()) {
    for (const std::string mistake : {" ./typo", " -e typo:typo true", " --typo true"}) {
      expect_failure(runner + mistake, "typo");
      expect_untouched(runner + mistake);
    }
  }
  for (const std::string command :
       {"profile -e faults:u -o out/page.html ./typo", "inject -i typo -o out/f",
        "export --format folded -i typo -o out/f", "export --format typo -i in -o out/f",
        "stat report -i typo -o out/f", "stat --format typo -o out/f true",
        "stat --pre typo -o out/f true", "trace -i typo -o out/f"}) {
    expect_failure("perfhost " + command, "typo");
    expect_untouched(command);
  }
  expect_failure("perfhost trace -i in -o out/f", "has no system calls");
  expect_untouched("trace -i");
}

TEST_F(EarlierFiles, OutlastATraceThatCannotStart) {
  const auto tracefs = with_tracefs();
  if (tracefs.empty()) GTEST_SKIP() << "there is no tracefs";
  for (const std::string mistake : {"-e typo true", "-p 99999999", "-s -m 3x true"}) {
    EXPECT_NE(run(fmt::format("{}perfhost trace -o out/f {}", tracefs, mistake)).status, 0);
    expect_untouched(mistake);
  }
  output_of(tracefs + "perfhost trace -o out/f true");
  EXPECT_THAT(read("out/f"), HasSubstr("exit_group"));
  EXPECT_EQ(read("out/f.old"), "earlier");
}

TEST_F(EarlierFiles, AreNotTheRecordingThatIsRead) {
  output_of("perfhost stat record -e faults:u true && cp perf.data copy");
  expect_failure("perfhost stat report -o perf.data", "-o names the recording itself");
  expect_failure("perfhost trace -i - -o perf.data <perf.data", "-o names the recording itself");
  output_of("cmp perf.data copy");
}

TEST_F(EarlierFiles, OutlastAnInterruption) {
  for (const auto& file_system : {std::string(), like_nfs}) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGKILL}) {
      if (signal == SIGKILL && !file_system.empty()) continue;
      for (const std::string command : {"inject -o out/f", "export --format folded -o out/f"}) {
        const auto outcome = run(fmt::format(
            "{}ulimit -c 0; exec 3<>gate; cat in.pipe >&3; {}env --default-signal perfhost {} -i - "
            "<gate 3>&- &\n"
            "await \"ls -l /proc/$!/fd | grep -qE 'out/(#|.perfhost)'\"; kill -{} $!; wait $!",
            tools, file_system, command, signal));
        EXPECT_EQ(outcome.status, 128 + signal) << file_system << command;
        expect_untouched(file_system + command);
      }
    }
  }
}

TEST_F(EarlierFiles, GiveWayOnAFileSystemWithoutNamelessFiles) {
  output_of(like_nfs + "perfhost record -e faults:u -o out/f true && perfhost evlist -i out/f");
  EXPECT_EQ(read("out/f.old"), "earlier");
  output_of(like_nfs + "perfhost export -i in --format folded -o out/f.old");
  output_of(like_nfs + "perfhost stat -e faults:u -o out/new true");
  EXPECT_THAT(read("out/f.old"), HasSubstr("work"));
  EXPECT_THAT(lines_of("ls -A out"), ElementsAre("f", "f.old", "new"));
}

TEST_F(EarlierFiles, OutlastAFullDisk) {
  if (run("unshare -m mount -t tmpfs none out").status != 0) GTEST_SKIP() << "cannot mount a tmpfs";
  write("full.sh", R"sh(
    mount -t tmpfs -o size=128k none out && cd out || exit 99
    cp ../in in
    names='f f.old in.cpu-clock.dump perf-script.py perf-script.py.old'
    for name in $names; do yes '# earlier' | head -c 4096 >$name; done
    cat /dev/zero >filling 2>/dev/null
    before=$(ls -A; cksum *)
    eval "$1" && echo succeeded
    [ "$before" = "$(ls -A; cksum *)" ] || echo changed)sh");
  for (const std::string command :
       {"record -e faults:u -o f true", "stat record -e faults:u -o f true",
        "stat -e faults:u --append -o f true", "stat -e faults:u -o f true {1..3000}",
        "stat -e faults:u -o new true", "inject -i in -o f", "inject -i in -o in",
        "export -i in --format folded -o f", "script -i in --per-event-dump",
        "plugins new command fresh", "config --user a.b=c"}) {
    const auto outcome = run("unshare -m bash full.sh 'HOME=$PWD perfhost " + command + "'");
    EXPECT_EQ(outcome.out, "") << command;
    EXPECT_THAT(outcome.err, HasSubstr("No space left on device")) << command;
  }
}

TEST_F(EarlierFiles, StayTheSameFileForStat) {
  output_of("seq 9999 >out/f; ln out/f twin; perfhost stat -x, -e faults:u -o out/f true");
  EXPECT_THAT(content_lines(read("twin")), ElementsAre(HasSubstr("faults:u")));
  output_of(
      "for run in 1 2 3 4; do perfhost stat -x, -e faults:u --append -o log true & done; wait");
  EXPECT_EQ(content_lines(read("log")).size(), 4);
}

TEST_F(EarlierFiles, KeepWhatTheShellHasWritten) {
  output_of("perfhost stat -x, -e faults:u -o /dev/stdout echo own >>out/f");
  EXPECT_THAT(read("out/f"), ::testing::ContainsRegex("^earlier.*own\n.*faults:u"));
}

TEST_F(EarlierFiles, APlaceholderIsEmptyAgainAfterAFailedStart) {
  expect_failure("touch empty; perfhost record -e faults:u -o empty ./typo", "typo");
  EXPECT_EQ(read("empty"), "");
  output_of("ln empty twin; perfhost record -e faults:u -o empty true; perfhost evlist -i twin");
}

}  // namespace
}  // namespace perfhost::test
