// The calls of 32-bit programs, on the real kernel.
#include <fmt/format.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::StartsWith;

// By i386's numbers, in either kind of code: getpid, dup, lseek, close, and then an exec or exit.
constexpr auto program = R"c(
static long call(long number, long a, long b, long c) {
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory", SCRATCH);
  return number;
}
void _start(void) {
  call(20, 0, 0, 0);
  call(63, 0, 9, 0);
  call(19, 9, -2, 2);
  call(6, 9, 0, 0);
  call(11, (long)NEXT, 0, 0);
  call(1, 0, 0, 0);
})c";

class CompatTrace : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (IsSkipped()) return;
    prefix = with_tracefs();
    if (prefix.empty()) GTEST_SKIP() << "needs root, and tracepoints for system calls";
    write("p.c", program);
    const auto built = run(R"sh(cc='cc -nostdlib -static -fno-pie -O1 p.c'
        $cc -m32 -DSCRATCH='"cc"' -DNEXT='"./last"' -o narrow &&
        $cc -DSCRATCH='"r8","r9","r10","r11"' -DNEXT='"./absent"' -o wide && ./narrow &&
        printf '#!/bin/sh\nexit 3\n' >last && chmod +x last)sh");
    if (built.status != 0) GTEST_SKIP() << "needs an x86-64 kernel that runs i386 programs";
  }

  Lines calls_in_out() const {
    return lines_of(R"(sed -E 's/^[^:]*\): [^ ]+ //; s/0x[0-9a-f]+/ADDRESS/g' out)");
  }
  Lines traced(const std::string& arguments) const {
    run(prefix + "perfhost trace -o out " + arguments + " <p.c");
    return calls_in_out();
  }

  void expect_the_whole_story(const std::string& tool) const {
    run(fmt::format("{}{} trace record {} <p.c", prefix, tool, there_and_back));
    output_of("perfhost trace -i perf.data -o out -e 'exec*,dup2,lseek,exit*,writev'");
    EXPECT_THAT(calls_in_out(),
                ElementsAre(HasSubstr("execve() = 0"), ContainsRegex("^execve.* = 0$"),
                            StartsWith("dup2(oldfd: 0, newfd: 9) = 9"),
                            StartsWith("lseek(fd: 9, offset: -2, whence: END) = "),
                            ContainsRegex("^execve.* = 0$"), "exit_group(error_code: 3) = ?"))
        << tool;
  }

  const std::string there_and_back = "env ./narrow";
  std::string prefix;
};

TEST_F(CompatTrace, CopiesTheirPaths) {
  if (!std::filesystem::exists("/sys/kernel/btf/vmlinux"))
    GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  EXPECT_THAT(traced("-e execve ./narrow"), Contains(StartsWith("execve(filename: \"./last\"")));
  EXPECT_THAT(traced("-e execve ./wide"), Contains(StartsWith("execve(filename: \"./absent\"")));
}

TEST_F(CompatTrace, FollowsAnExecThereAndBack) {
  for (const std::string stacks : {"", "--call-graph auto --max-stack 0 "}) {
    EXPECT_THAT(traced(stacks + "-e lseek,exit_group,writev,pipe " + there_and_back),
                ElementsAre(ContainsRegex("^lseek.fd: 9<.*p.c>, offset: -2, whence: END. = [1-9]"),
                            "exit_group(error_code: 3) = ?"));
  }
  // Number 20 is writev to a 64-bit program, and 6 lstat.
  EXPECT_THAT(
      traced("-e '!writev,lstat' ./narrow"),
      ::testing::AllOf(Contains(StartsWith("getpid() = ")), Contains(StartsWith("close(fd: 9"))));
}

TEST_F(CompatTrace, SumsTheCallsOfOneName) {
  traced("-s -e execve,dup2,uname " + there_and_back);
  EXPECT_THAT(lines_of("awk '/%$/ && !/events/ { print $1, $2 }' out | sort"),
              ElementsAre("dup2 1", "execve 3"));
}

TEST_F(CompatTrace, KnowsTheOldInstructionInA64BitProgram) {
  EXPECT_THAT(traced("./wide"),
              ElementsAre(HasSubstr("execve() = 0"), StartsWith("getpid() = "), StartsWith("dup2("),
                          HasSubstr("offset: -2, whence: END"), StartsWith("close("),
                          ContainsRegex("^execve.* = -1 ENOENT"), "exit(error_code: 0) = ?"));
}

TEST_F(CompatTrace, ReadsARecording) { expect_the_whole_story("perfhost"); }

TEST_F(CompatTrace, ReadsARecordingWithoutRegisters) {
  if (!has_perf()) GTEST_SKIP() << "needs perf";
  expect_the_whole_story("perf");
}

}  // namespace
}  // namespace perfhost::test
