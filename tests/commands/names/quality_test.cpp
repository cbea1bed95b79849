#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

class Quality : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (run("script -qc true /dev/null").status != 0) GTEST_SKIP() << "no script(1) or no terminal";
  }
  std::string on_terminal(const std::string& command) const {
    return output_of("script -qec '" + command + " >/dev/null' /dev/null");
  }

  const std::string record = "perfhost record -N -m 32M -e page-faults:u -c 1 ";
};

TEST_F(Quality, IsNotMentionedWhenAllIsWell) {
  EXPECT_THAT(content_lines(
                  on_terminal(record + "--call-graph auto --no-inherit known-counts faults 2000")),
              ElementsAre(HasSubstr("Captured and wrote")));
  EXPECT_THAT(on_terminal("perfhost report"), Not(HasSubstr("warning")));
  EXPECT_THAT(output_of("perfhost doctor perf.data"), ContainsRegex("used +/[^\n]*known-counts\n"));
}

TEST_F(Quality, NamesEachFlawWithItsFixOnATerminalAlone) {
  output_of("strip $(which tree-fp) -o app");
  for (const auto& command : {record + "./app", std::string("perfhost report")}) {
    const auto shown = on_terminal(command);
    EXPECT_THAT(shown,
                ContainsRegex(
                    "no names for [0-9.]+% of the samples, in /.*/app .it is stripped.: install"));
    EXPECT_THAT(shown, HasSubstr("no call stacks: to see callers, record with --call-graph auto"));
    EXPECT_THAT(run(command).err, Not(HasSubstr("warning")));
  }
  EXPECT_THAT(on_terminal("perfhost report -q"), Not(HasSubstr("warning")));
  EXPECT_THAT(on_terminal("perfhost script"), Not(HasSubstr("call stacks")));
}

TEST_F(Quality, NoProgramsNameSteersTheTerminal) {
  output_of("cp $(which tree-fp) $'e\\033[31m\\377x'; " + record + "./e*x");
  const auto text = output_of("perfhost script --header --show-mmap-events --show-task-events");
  EXPECT_THAT(text, HasSubstr("/e?[31m?x"));
  EXPECT_EQ(text.find_first_of("\033\377"), std::string::npos);
}

TEST_F(Quality, TellsWhatCutAStack) {
  write("deep.c",
        "char pages[999][4096];\n"
        "int down(int n) { if (n) return 1 + down(n - 1); for (; n < 999; ++n) *pages[n] = 1; "
        "return 0; }\n"
        "int main(void) { return down(900) - 900; }\n");
  output_of("cc -O0 deep.c -o deep");
  EXPECT_THAT(on_terminal(record + "-g ./deep"),
              HasSubstr("cut at the kernel's limit of 127 frames"));
  EXPECT_THAT(on_terminal(record + "--call-graph dwarf ./deep"),
              HasSubstr("cut at the end of their copy"));
  EXPECT_THAT(on_terminal(record + "--call-graph auto,8192 ./deep"),
              HasSubstr("127 frames]: record as root, with --call-graph auto and no size"));
  EXPECT_THAT(on_terminal(record + "--call-graph auto,65528 -m 64M ./deep"), Not(HasSubstr("cut")));
}

TEST_F(Quality, InFullSaysWhereEachFileWasLookedFor) {
  output_of("cp $(which tree-fp) app; " + record + "./app; cp $(which tree-optimised) app");
  const auto findings = output_of("perfhost doctor perf.data --format csv");
  EXPECT_THAT(findings, HasSubstr("it is another build than the recorded"));
  EXPECT_THAT(findings, HasSubstr(",app,tried," + (folder / "app").string()));
  EXPECT_THAT(findings, HasSubstr(",app,tried," + (folder / ".debug/.build-id/").string()));
  expect_failure("perfhost doctor app", "is not a perf.data recording");
}

}  // namespace
}  // namespace perfhost::test
