// Each flaw comes with its likely cause, and with a fix that is then followed here.
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class Advice : public LiveSandbox {
 protected:
  std::string verdict_on(const std::string& recording) const {
    return output_of("perfhost record -q -N " + recording + " >&2; perfhost doctor perf.data");
  }
};

TEST_F(Advice, OnAProcessThatSlept) {
  const auto outcome = run("perfhost profile -F 10 sleep 0.3");
  EXPECT_THAT(outcome.err, HasSubstr("perf.data has no samples (the process slept"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("No flaw")));
  EXPECT_THAT(output_of("perfhost doctor perf.data --format csv"), HasSubstr("\nno samples,100"));
}

TEST_F(Advice, OnARunThatWasTooBrief) {
  EXPECT_THAT(verdict_on("-e cpu-clock -c 50000000000 true"),
              HasSubstr("too briefly for a sample every 50000 ms): record a longer run, or with a "
                        "-c below 50000000000"));
  EXPECT_THAT(verdict_on("-e cpu-clock -c 20000 known-counts faults 2000"),
              Not(HasSubstr("no samples")));
}

TEST_F(Advice, OnSamplingThatNeverBegan) {
  EXPECT_THAT(verdict_on("-D 20000 known-counts faults 20000"), HasSubstr("with a shorter -D"));
}

TEST_F(Advice, OnAProgramThatThereWasNoDescriptorFor) {
  EXPECT_THAT(
      run("echo 'int main() {}' | cc -xc - -Wl,--build-id=none -o app; n=$((40 + 2 * $(nproc)))\n"
          "for each in $(seq $n); do cp app copy$each; done; ulimit -n $n\n"
          "perfhost record -N sh -c 'for app in copy*; do ./$app; done; sleep .3; rm copy*'")
          .err,
      HasSubstr("too few descriptors to keep it"));
}

TEST_F(Advice, OnAnEventThatWasTooRare) {
  EXPECT_THAT(verdict_on("-e emulation-faults:u -c 1 true"),
              HasSubstr("emulation-faults:u never fired"));
  EXPECT_THAT(verdict_on("-e faults:u -c 100000 true"),
              HasSubstr("fired fewer than 100000 times): record with a -c below 100000"));
  EXPECT_THAT(verdict_on("-e faults:u -c 10 true"), Not(HasSubstr("no samples")));
  output_of("perfhost stat record -e faults true");
  EXPECT_THAT(output_of("perfhost doctor perf.data"), HasSubstr("(it holds counts)"));
}

TEST_F(Advice, OnLosingAll) {
  SyntheticRecording recording;
  recording.lost(1, 7);
  write("perf.data", recording.file());
  EXPECT_THAT(output_of("perfhost doctor perf.data"), HasSubstr("no samples (all were lost)"));
}

TEST_F(Advice, OnLossesNamesTheOptionThatSetTheRate) {
  const std::string stalled =
      " -m 1 sh -c 'kill -STOP $PPID; known-counts faults 20000; kill -CONT $PPID'";
  EXPECT_THAT(verdict_on("-e faults:u -c 2" + stalled), HasSubstr("a larger -m or a -c above 2\n"));
  EXPECT_THAT(verdict_on("-e cpu-clock -F 20000" + stalled),
              HasSubstr("a larger -m or a -F below "));
}

TEST_F(Advice, AfterRecordingNamesNoOptionOfAReader) {
  const auto shown = run("cp $BUILD/tests/programs/tree-without-build-id app; strip app\n"
                         "perfhost profile -e faults -c 1 --call-graph auto,2048 ./app")
                         .err;
  EXPECT_THAT(shown, HasSubstr("build it unstripped"));
  EXPECT_THAT(shown, Not(::testing::ContainsRegex("--symfs|--kallsyms|DEBUGINFOD")));
}

TEST_F(Advice, OnJitCodeGoesByEachProcesssOwnRuntime) {
  SyntheticRecording recording;
  std::uint32_t pid = 4'200'000;  // No process has these.
  for (const auto* file : {"/opt/node", "/opt/libjvm.so", "/opt/python3.13", "/opt/nodelike"}) {
    recording.name(1, ++pid, "app");
    recording.map(1, pid, 0x1000, 0x1000, file);
    recording.map(1, pid, 0x8000, 0x1000, "//anon");
    recording.sample({.time = 2, .ip = 0x8000, .pid = pid});
  }
  write("perf.data", recording.file());
  EXPECT_THAT(lines_of("perfhost doctor perf.data | grep 'no names' | sort"),
              ElementsAre(HasSubstr("node with --perf-prof"), HasSubstr("-XX:+DumpPerfMapAtExit"),
                          HasSubstr("python with -X perf"), HasSubstr("have the program write")));
}

}  // namespace
}  // namespace perfhost::test
