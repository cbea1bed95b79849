#include "support/folded_stacks.hpp"

namespace perfhost::test {
namespace {

class GoStacks : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (run("go version").status != 0) GTEST_SKIP() << "go is not installed";
  }

  void build(const std::string& variables, const std::string& options = "") const {
    output_of(
        "cp $SOURCE/tests/support/programs/go_stacks/* . && GOFLAGS= "
        "GOCACHE=$BUILD/tests/go-cache " +
        variables + " go build -o app " + options);
  }

  FoldedStacks recorded(const std::string& prefix = "") const {
    output_of(prefix + "perfhost record -q -e cpu-clock:u --call-graph auto ./app");
    return FoldedStacks(lines_of(prefix + FoldedStacks::command + " | sed 's/[.]abi0;/;/g'"));
  }

  bool has_bpf() const {
    return run("perfhost doctor").out.find("BPF copies") != std::string::npos;
  }

  static void expect_own_code_whole(const FoldedStacks& stacks) {
    // The runtime may interrupt any of them.
    const std::string end = "(runtime[.].*|__restore_rt;.*)?$";
    expect_stacks(stacks, "main.leaf;", main_calls + "plain;main.framed;main.leaf;" + end, few);
    expect_stacks(stacks, "main.framed;$", main_calls + "plain;main.framed;$", few);
    expect_stacks(stacks, "main.spinning;", "^runtime.goexit;([^;]*;)?main.spinning;" + end, 0.02);
    expect_stacks(stacks, "main.inVdso;", main_calls + "inVdso;(time.Now;.*|runtime.*|time[.].*)?$",
                  few);
  }

  static inline const std::string main_calls =
      "^runtime.goexit;runtime.main;main.main;main.repeat;main.";
  static constexpr double few = 0.01;
};

TEST_F(GoStacks, AreWholeThroughEachChangeOfStack) {
  if (!has_bpf())
    GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  build("CGO_ENABLED=1");
  const auto stacks = recorded();
  expect_own_code_whole(stacks);
  expect_stacks(stacks, ".",
                "^(runtime[.](goexit|mstart|mcall|morestack|rt0_go)|_start|_*clone3?);", 0.005);
  expect_stacks(
      stacks, "runtime.callers.func1;",
      main_calls + "onSystemStack;(runtime.Callers;)?runtime.callers;runtime.systemstack;", few);
  expect_stacks(
      stacks, "main.grow;.*runtime.copystack;",
      "^runtime.goexit;([^;]*;)?main.growing;(main.grow;)+runtime.morestack;runtime.newstack;",
      few);
  const std::string to_c =
      main_calls + "inC;main._Cfunc_c_outer;runtime.cgocall;runtime.asmcgocall;.*c_outer;";
  expect_stacks(stacks, "c_inner;", to_c + "c_inner;", few);
  expect_stacks(stacks, "c_thread;.*main.calledBack;", "^_*clone3?;start_thread;c_thread;callback;",
                few);
  expect_stacks(stacks.without("c_thread;"), "main.calledBack;",
                to_c + "callback;crosscall2;runtime.cgocallback;.*main.calledBack;", few);
}

TEST_F(GoStacks, AreWholeWhenStrippedAndWithoutPrivilege) {
  build("CGO_ENABLED=0", "-ldflags='-s -w'");
  const auto stacks = recorded(as_ordinary_user());
  expect_own_code_whole(stacks);
  expect_stacks(stacks, "runtime.callers.func1;",
                main_calls +
                    "onSystemStack;(runtime.Callers;)?(runtime.callers|\\[caller not sampled\\]);"
                    "runtime.systemstack;",
                few);
}

}  // namespace
}  // namespace perfhost::test
