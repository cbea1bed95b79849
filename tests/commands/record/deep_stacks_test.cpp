// `--call-graph auto` finds by itself how much of a stack to copy.
#include "support/folded_stacks.hpp"

namespace perfhost::test {
namespace {

std::string descent(int depth) { return "(descend;){" + std::to_string(depth) + "}caller;"; }

class DeepStacks : public LiveSandbox {
 protected:
  FoldedStacks stacks_of(const std::string& arguments, const std::string& prefix = "") const {
    output_of("rm -f perf.data*; " + prefix + "perfhost record -q --call-graph auto " + arguments);
    return FoldedStacks(lines_of(prefix + FoldedStacks::command));
  }
};

class StacksByBpf : public DeepStacks {
 protected:
  void SetUp() override {
    DeepStacks::SetUp();
    if (run("perfhost doctor").out.find("BPF copies") == std::string::npos)
      GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  }
};

TEST_F(StacksByBpf, AreWholeAtAMegabyteAndTwoThousandFrames) {
  for (const std::string kind : {"wide", "wide-thread"}) {
    const auto stacks = stacks_of("-e cpu-clock:u -F 100 awkward-stacks " + kind + " 2000 300");
    expect_stacks(stacks, ";work;", "^[^[].*main;descend;");
    EXPECT_THAT(
        lines_of(
            "perfhost script -F ip,sym | awk -v RS= '/ work/ { print gsub(/descend/, x) }' | uniq"),
        ElementsAre("2000"));
  }
}

TEST_F(StacksByBpf, GoPastPagesThatWereNeverTouched) {
  expect_stacks(stacks_of("-e faults:u -c 1 awkward-stacks hollow"), ";leaf;$",
                "^_start;.*;main;hollow_frame;caller;leaf;$", 0, 1);
}

TEST_F(StacksByBpf, GoFromAHandlersOwnStackToTheInterruptedOne) {
  expect_stacks(stacks_of("-e faults:u -c 1 awkward-stacks aside"), ";leaf;$",
                "^_start;.*;main;interrupted_aside;.*;handler;caller;leaf;$", 0, 1);
}

TEST_F(StacksByBpf, AreThoseOfUserSpaceForSamplesOfTheKernel) {
  expect_stacks(
      stacks_of("-e cpu-clock:k dd if=/dev/zero of=/dev/null bs=1M count=4000 status=none"),
      "ksys_read;", ";__libc_start_main[^;]*;.*read;.*ksys_read;", 0.02);
}

TEST_F(StacksByBpf, GrowToFitAFiber) {
  expect_stacks(stacks_of("-e cpu-clock:u -F 1000 awkward-stacks fiber 200 1500"), ";work;",
                "^(\\[unknown\\]|[^[;]*);fiber_main;" + descent(200), 0.5);
  EXPECT_THAT(
      output_of(
          "perfhost script -F ip,sym | awk -v RS= '/ work/ { last = $0 } END { print last }'"),
      HasSubstr("fiber_main"));
  expect_stacks(stacks_of("-e cpu-clock:u -F 1000 awkward-stacks fiber 0 1000"), ";work;",
                ";fiber_main;hollow_frame;", 0.5);
}

TEST_F(StacksByBpf, SayWhereTheirLimitsAre) {
  expect_stacks(stacks_of("-e faults:u -c 1 -m 64M awkward-stacks deep 8000"), ";leaf;$",
                "^\\[cut: over 7000 frames\\];", 0, 1);
  // A quarter of the buffer.
  expect_stacks(stacks_of("-e cpu-clock:u -F 200 -m 1M awkward-stacks wide 600 700"), ";work;",
                "^\\[cut: stack copy of (65536|262144) bytes\\];");
}

TEST_F(StacksByBpf, AreInTopAndInBlockedTime) {
  expect_stacks(stacks_of("--off-cpu -F 500 awkward-stacks wide 100 200"), ";work;",
                "^_start;.*;main;" + descent(100));
  expect_stacks(stacks_of("--off-cpu awkward-stacks wide 100 -50"), ";usleep;.*schedule",
                "^_start;.*;main;" + descent(100), 0, 1);
  EXPECT_THAT(lines_of("perfhost top --stdio -F 500 --call-graph auto --children -s sym -d 100 "
                       "awkward-stacks wide 100 300"),
              ::testing::AllOf(::testing::Contains(::testing::EndsWith("] main")),
                               Not(::testing::Contains(HasSubstr("[cut")))));
}

// A sample whose pieces do not fit is lost as one sample, and never kept with half a stack.
TEST_F(StacksByBpf, AreCountedOnceEachIfLost) {
  const std::string program = "known-counts faults 20000";
  const auto counted = [&](const std::string& options) {
    output_of("perfhost record -q -e faults:u -c 1 --call-graph auto " + options);
    const auto lost = output_of(
        "perfhost report --stdio -g none 2>&1 | "
        "sed -n 's/^# Total Lost Samples: //p'");
    return std::pair(std::stol(output_of("perfhost script -G -F ip | wc -l")), std::stol(lost));
  };
  const auto [all, none] = counted("-m 64M " + program);
  EXPECT_EQ(none, 0);
  const auto [kept, lost] =
      counted("-m 16 sh -c 'kill -STOP $PPID; " + program + "; kill -CONT $PPID; sleep 0.2; ls'");
  EXPECT_GT(lost, 10000);
  EXPECT_NEAR(static_cast<double>(kept + lost), static_cast<double>(all), 1000);
}

class StacksWithoutPrivilege : public DeepStacks {
 protected:
  void SetUp() override {
    DeepStacks::SetUp();
    user = as_ordinary_user();
    if (run(user + "perfhost doctor").out.find("copies up to 64 KiB") == std::string::npos)
      GTEST_SKIP() << "needs an ordinary user who may lock 512 KiB for each CPU";
  }

  std::string user;
};

TEST_F(StacksWithoutPrivilege, AreWholeUpToTheLargestCopy) {
  expect_stacks(stacks_of("-e cpu-clock:u -F 500 awkward-stacks wide 50 300", user), ";work;",
                "^_start;.*;main;" + descent(50));
  expect_stacks(stacks_of("-e cpu-clock:u -F 500 awkward-stacks wide 200 300", user), ";work;",
                "^\\[cut: stack copy of 65528 bytes\\];");
}

TEST_F(StacksWithoutPrivilege, SoonPassPagesThatWereNeverTouched) {
  expect_stacks(stacks_of("-e cpu-clock:u -F 2000 awkward-stacks gap 0 1500", user), ";work;",
                "^_start;.*;main;gap_frame;caller;", 0.5);
}

TEST_F(StacksWithoutPrivilege, FitTheBuffersThatAnotherRecordingHasLeft) {
  output_of("ulimit -l 256; " + user +
            "perfhost record -q -o other -e faults:u "
            "perfhost record -q --call-graph auto -e cpu-clock:u -F 500 awkward-stacks clock 300");
  expect_stacks(FoldedStacks(lines_of(user + FoldedStacks::command)), ";work;", "^_start;", 0, 100);
}

// The copy shrinks while the stack is shallow.
TEST_F(StacksWithoutPrivilege, AreWholeAgainSoonAfterTheyDeepen) {
  const auto stacks = stacks_of("-e cpu-clock:u -F 5000 awkward-stacks late 50 2000", user);
  expect_stacks(stacks, ";caller;work;", "^_start;.*;main;" + descent(50), 0.25, 5000);
  EXPECT_GT(stacks.with("^\\[cut: stack copy of 8192 bytes").samples(), 0);
  EXPECT_THAT(lines_of(user + "perfhost evlist"), ElementsAre("cpu-clock:u"));
}

}  // namespace
}  // namespace perfhost::test
