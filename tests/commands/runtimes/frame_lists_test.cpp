// How the frames of an interpreter are copied, for each kind of event and target.
#include "python.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

// Starts server.py in the background, as $server.
std::string with_server(const std::string& python, const std::string& command) {
  return python + " server.py & server=$!; trap 'kill -9 $server' EXIT; " +
         "until [ -e ready ]; do sleep 0.01; done; " + command;
}

TEST_P(PythonWithBpf, GivesShortCallsTheirTrueShares) {
  record(python() + " short_calls.py 2");
  expect_true_shares();
}

TEST_P(PythonWithoutBpf, GivesShortCallsTheirTrueSharesAndKeepsTheSum) {
  record(python() + " short_calls.py 6", user);
  expect_true_shares();
  const auto sum =
      output_of("perfhost script -f -G -F period | awk '{ sum += $1 } END { print sum }'");
  EXPECT_NEAR(std::stod(sum) / 1e9, 6, 1.5);
}

TEST_P(PythonWithBpf, LeadsWithTheProgramsOwnFunctions) {
  const auto table = lines_of("perfhost profile -o page.html " + python() +
                              " short_calls.py 0.5 2>&1 | grep '%.*\\[\\.\\]'");
  EXPECT_THAT(table.at(0), ::testing::EndsWith("[.] work"));
}

TEST_P(PythonWithBpf, ChargesAStandardModuleInCToItsCaller) {
  write("dump.py", "import json\nfor _ in range(300): json.dumps([{'id': 1.5}] * 1000)\n");
  record(python() + " dump.py");
  EXPECT_GT(samples_by("sym")["[.] JSONEncoder.iterencode"], 50);
  EXPECT_THAT(output_of("perfhost report -s dso"), Not(HasSubstr("_json")));
}

TEST_P(PythonWithBpf, AttachesInOtherNamespacesFromTheFirstSample) {
  if (run("unshare -pfm true").status != 0) GTEST_SKIP() << "needs root, for namespaces";
  // The interpreter is at a path that is not there outside.
  const auto inside =
      "unshare -pfm --kill-child sh -c 'mkdir inside && mount -t tmpfs none inside && cp " +
      python() + " inside/python3 && exec inside/python3 $0'";
  output_of(with_server(
      inside, "perfhost record -e cpu-clock:u --call-graph auto -p $(pgrep -P $server) sleep 0.5"));
  expect_stacks(own_stacks(), "", "^<module>;serve;", 0, 100);
}

TEST_P(PythonWithoutBpf, AttachesToItsUsersOwnProcess) {
  if (run("grep -v 0 /proc/sys/kernel/yama/ptrace_scope").status == 0)
    GTEST_SKIP() << "kernel.yama.ptrace_scope is set";
  output_of(with_server(user + python(),
                        user +
                            "perfhost record -e cpu-clock:u --call-graph auto -p $server sleep 1; "
                            "grep -E 'TracerPid|State' /proc/$server/status >after"));
  expect_stacks(own_stacks(), "compute", "^<module>;serve;compute;$", 0, 20);
  EXPECT_THAT(read("after"), ContainsRegex("State:\t[RS].*\nTracerPid:\t0"));
}

TEST_P(PythonWithoutBpf, LeavesNoThreadPausedWhenItIsStopped) {
  if (run("grep -v 0 /proc/sys/kernel/yama/ptrace_scope").status == 0)
    GTEST_SKIP() << "kernel.yama.ptrace_scope is set";
  EXPECT_THAT(
      lines_of(with_server(
          user + python(),
          "set -m; " + user + R"(perfhost record -e cpu-clock:u --call-graph auto -p $server 2>err &
    recorder=$!; until grep -q paused err; do sleep 0.01; done
    for turn in $(seq 40); do
      kill -TSTP $recorder; until grep -q 'State:.T' /proc/$recorder/status; do sleep 0.002; done
      grep TracerPid /proc/$server/status; kill -CONT $recorder; sleep 0.01
    done | sort -u; kill $recorder; while kill -0 $recorder 2>/dev/null; do sleep 0.01; done)")),
      ElementsAre("TracerPid: 0"));
}

TEST_P(PythonWithoutBpf, LosesNoSignalAndKeepsTheExitStatus) {
  write("signals.py", R"(import os, signal, sys, time
got = []
signal.signal(signal.SIGUSR1, lambda *_: got.append(1))
sent = 0
while time.thread_time() < 1:
    sum(range(300))
    os.kill(os.getpid(), signal.SIGUSR1)
    sent += 1
    while len(got) < sent and time.thread_time() < 2:
        pass
sys.exit(7 if len(got) == sent else 1))");
  const auto outcome =
      run(user + "perfhost record -e cpu-clock:u --call-graph auto " + python() + " signals.py");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.err, HasSubstr("is paused"));
}

TEST_P(PythonWithoutBpf, SaysOnceWhyAnEventHasOnlyNativeFrames) {
  const auto outcome = run(user + "perfhost record -e faults:u --call-graph auto sh -c '" +
                           python() + " server.py 9; " + python() + " server.py 9'");
  EXPECT_THAT(content_lines(outcome.err),
              ElementsAre(HasSubstr("python's own frames are missing"), HasSubstr("Captured")));
  EXPECT_EQ(own_stacks().with("<module>").samples(), 0);
}

TEST_P(PythonWithBpf, GoesFromTheScriptIntoTheKernel) {
  output_of("perfhost record --off-cpu -e cpu-clock --call-graph auto " + python() +
            " server.py 40");
  expect_stacks(stacks(), "nanosleep.*;schedule;", ";<module>;serve;rest;", 0.1, 30);
}

TEST_P(PythonWithBpf, WorksWithACopyOfFixedSize) {
  output_of("perfhost record -e cpu-clock:u --call-graph auto,16384 " + python() + " server.py 40");
  expect_stacks(own_stacks(), "compute", "^<module>;serve;compute;$", 0, 50);
}

TEST_P(PythonWithBpf, KeepsAllOfADeepRecursion) {
  write("deep.py", R"(import sys, time
sys.setrecursionlimit(20000)
def even(depth): return odd(depth - 1) if depth else spin()
def odd(depth): return even(depth - 1)
def spin():
    end = time.thread_time() + 0.2
    while time.thread_time() < end: sum(range(9999))
def shallow(): even(3000)
shallow()
even(9000))");
  record("-F 200 " + python() + " deep.py");
  const auto depths = lines_of(
      R"(perfhost script --max-stack 9999 -F ip,sym | awk -v RS= '/ spin\n/ { )"
      R"(print /shallow/ ? gsub(/ (even|odd)\n/, "") : "deep", /cut: over 7000/ }' | sort -u)");
  EXPECT_THAT(depths, ElementsAre("3001 0", "deep 1"));
}

TEST_P(PythonWithBpf, ShowsInTop) {
  EXPECT_THAT(output_of("perfhost top --stdio -e cpu-clock:u --call-graph auto " + python() +
                        " server.py 60"),
              HasSubstr("[.] compute"));
}

class TracedPython : public PythonWithBpf {
 protected:
  void SetUp() override {
    PythonWithBpf::SetUp();
    tracefs = with_tracefs();
    if (tracefs.empty()) GTEST_SKIP() << "needs root, and tracefs";
  }

  std::string tracefs;
};

TEST_P(TracedPython, HasItsFramesAtTracepoints) {
  output_of(with_server(
      python(),
      tracefs + "perfhost record --call-graph auto -e syscalls:sys_enter_getpgid "
                "-e raw_syscalls:sys_exit --filter 'id == 230 || id == 115' -p $server sleep 0.5"));
  expect_stacks(own_stacks(), "", "^<module>;serve;(ask_kernel|rest);$", 0, 10);
  expect_stacks(stacks(), "getpgid", ";ask_kernel;", 0, 5);
}

TEST_P(TracedPython, HasItsFramesInTrace) {
  EXPECT_THAT(output_of(tracefs + "perfhost trace -e getpgid --call-graph auto " + python() +
                        " server.py 20 2>&1"),
              ContainsRegex("getpgid[^\n]*\n[^\n]* ask_kernel [^\n]*\n[^\n]* serve "));
}

TEST_P(TracedPython, HasItsFramesAtProbes) {
  const auto group = "perfhost_python_" + std::to_string(getpid());
  const auto probe = tracefs + "perfhost probe -q ";
  if (run(probe + "-x $(gcc -print-file-name=libc.so.6) " + group + ":asks=getpgid").status != 0)
    GTEST_SKIP() << "needs root, and uprobes";
  const auto outcome = run(with_server(python(), tracefs + "perfhost record --call-graph auto -e " +
                                                     group + ":asks -p $server sleep 0.5"));
  output_of(probe + "-d '" + group + ":*'");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  expect_stacks(own_stacks(), "", "^<module>;serve;ask_kernel;$", 0, 5);
}

// A library that exports what CPython does, with a version and a state of its own.
class FalsePython : public PythonWithBpf {
 protected:
  Lines messages_for(const std::string& version) const {
    write("false.c", R"(#include <pthread.h>
#include <time.h>
const unsigned long Py_Version = VERSION;
unsigned long _PyRuntime[512], PyCode_Type[8];
void _PyEval_EvalFrameDefault(void) {
  for (int index = 0; index < 512; ++index) _PyRuntime[index] = (unsigned long)_PyRuntime;
  _PyRuntime[19] = pthread_self();
  while (clock() < CLOCKS_PER_SEC / 2) for (volatile int count = 0; count < 99999; ++count) {}
}
int main(void) { _PyEval_EvalFrameDefault(); })");
    output_of("gcc -rdynamic -DVERSION=" + version + " false.c -o false");
    record("-F 500 ./false");
    expect_stacks(stacks(), "_PyEval", "^_start;.*;main;_PyEval_EvalFrameDefault;", 0, 100);
    return content_lines(read("err"));
  }
};

TEST_P(FalsePython, OfAnUnknownVersionHasNativeFramesAndOneNote) {
  EXPECT_THAT(messages_for("0x036300f0"),
              ElementsAre(HasSubstr("is not a 64-bit CPython of 3.8 to"), HasSubstr("Captured")));
}

TEST_P(FalsePython, WhoseFramesFormARingHasNativeFramesAndOneNote) {
  EXPECT_THAT(
      messages_for("0x030b00f0"),
      ElementsAre(HasSubstr("is not laid out as that of CPython 3.11"), HasSubstr("Captured")));
}

INSTANTIATE_TEST_SUITE_P(One, PythonWithBpf, ::testing::Values("system"), RuntimeTest::name_of);
INSTANTIATE_TEST_SUITE_P(One, PythonWithoutBpf, ::testing::Values("system"), RuntimeTest::name_of);
INSTANTIATE_TEST_SUITE_P(One, TracedPython, ::testing::Values("system"), RuntimeTest::name_of);
INSTANTIATE_TEST_SUITE_P(One, FalsePython, ::testing::Values("system"), RuntimeTest::name_of);

}  // namespace
}  // namespace perfhost::test
