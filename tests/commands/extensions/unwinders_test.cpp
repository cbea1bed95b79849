#include "support/folded_stacks.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;

constexpr auto busy = R"(
#include <time.h>
#include <unistd.h>
void busy(void) { for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;) for (volatile int n = 0; n < 99999; ++n); }
)";

class Unwinders : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (output_of("uname -m") != "x86_64\n") GTEST_SKIP() << "its programs are for x86-64";
  }

  FoldedStacks recorded(const std::string& plugin, const std::string& mode = "auto") const {
    output_of("perfhost " + plugin + " record -q -e cpu-clock:u -F 1000 --call-graph " + mode +
              " ./app");
    return FoldedStacks(lines_of(FoldedStacks::command));
  }

  void build_interpreter() const {
    write("app.c", busy + std::string(R"(
char script_path[16] = "toy.script";
void interpret(const char* name, int depth) { depth ? interpret("routine:inner", 0) : busy(); }
int main(void) { interpret("routine:outer", 1); usleep(400000); return 0; })"));
    output_of("gcc -O0 app.c -o app");
  }

  static constexpr auto toy = "--plugin $BUILD/tests/extensions/plugins/unwinders.so";
};

TEST_F(Unwinders, AddFramesThatTheRecordingKeeps) {
  build_interpreter();
  const std::string whole = ";main;outer;interpret;inner;interpret;busy;";
  expect_stacks(recorded(toy), ";busy;", whole);
  EXPECT_THAT(lines_of("perfhost report --stdio -g none -s sym,dso,srcline"),
              Contains(::testing::EndsWith("[.] inner [toy] toy.script:105")));
  if (part_needs_perf()) {
    EXPECT_THAT(output_of("perf script -F ip,sym | awk 'NF { printf \"%s;\", $2 }'"),
                HasSubstr("busy;interpret;inner;interpret;outer;main;"));
  }
  EXPECT_THAT(lines_of("perfhost " + std::string(toy) +
                       " top --stdio --call-graph auto --children -s sym -d 100 ./app"),
              Contains(::testing::EndsWith("[.] outer")));
}

TEST_F(Unwinders, FoldFramesWhoseNamesTheRecordingKeeps) {
  build_interpreter();
  const std::string record =
      "UNWINDER_FOLDS=1 perfhost " + std::string(toy) +
      " record -q -N -e cpu-clock:u -F 1000 --call-graph auto --embed-symbols ";
  output_of(record + "./app && " + record + "--append ./app && rm app");
  expect_stacks(FoldedStacks(lines_of(FoldedStacks::command)), ";busy;", ";main;outer;inner;busy;");
  write(".perfconfig", "[call-graph]\nruntime-frames = true\n");
  expect_stacks(FoldedStacks(lines_of(FoldedStacks::command)), ";busy;",
                ";main;outer;interpret;inner;interpret;busy;");
}

TEST_F(Unwinders, PerfReadsFoldedFramesAsAnyOthers) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  build_interpreter();
  output_of("UNWINDER_FOLDS=1 perfhost " + std::string(toy) +
            " record -q -e cpu-clock:u -F 1000 --call-graph auto ./app");
  EXPECT_THAT(output_of("perf script -F ip,sym | awk 'NF { printf \"%s;\", $2 }'"),
              HasSubstr("busy;interpret;inner;interpret;outer;main;"));
  EXPECT_THAT(output_of("perf report --stdio --no-children -g folded,callee -s sym"),
              HasSubstr("busy;interpret;inner;interpret;outer;main"));
  EXPECT_EQ(samples_by("dso", "", "perf"), samples_by("dso", "--runtime-frames"));
}

TEST_F(Unwinders, OneThatFailsIsNamedOnceAndLeavesTheRestWhole) {
  build_interpreter();
  const auto outcome = run("UNWINDER_FAILS=1 perfhost " + std::string(toy) +
                           " record -e cpu-clock:u -F 1000 --call-graph auto ./app");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(content_lines(outcome.err),
              ElementsAre(HasSubstr("unwinder 'toy': no luck"), HasSubstr("Captured")));
  expect_stacks(FoldedStacks(lines_of(FoldedStacks::command)), ";busy;",
                ";main;interpret;interpret;busy;");
}

TEST_F(Unwinders, TheExampleEndsStacksAtItsFunction) {
  write("app.c", busy + std::string("void fiber_start(void) { busy(); }\n"
                                    "int main(void) { fiber_start(); return 0; }"));
  output_of("gcc -O0 app.c -o app");
  expect_stacks(recorded("--plugin $BUILD/sdk/examples/fibers.so"), "busy;", "^fiber_start;busy;");
}

// The code has no frame pointer, and its address is then used for code with another frame.
TEST_F(Unwinders, AJitDumpsTablesGiveTheCallersOfItsCode) {
  output_of("gcc -O2 $SOURCE/tests/support/programs/jit_with_tables.c -o app");
  for (const std::string mode : {"auto", "dwarf"}) {
    const auto stacks = recorded("", mode);
    expect_stacks(stacks, "small_frame;", "^_start;.*;main;run;small_frame;$");
    expect_stacks(stacks, "large_frame;", "^_start;.*;main;run;large_frame;$");
  }
  // By another clock, it is not known which code was there.
  expect_stacks(recorded("", "auto -k realtime"), "large_frame;",
                "^\\[cut: no unwinding rules|;main;run;large_frame;$");
}

}  // namespace
}  // namespace perfhost::test
