// The help, what -v adds, and the answer to what perfhost leaves out.
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::IsEmpty;

using Help = Sandbox;

TEST_F(Help, FitsTwoScreensAndLeadsWithTheEverydayCommands) {
  const auto help = output_of("perfhost --help");
  EXPECT_LE(std::ranges::count(help, '\n'), 70);
  EXPECT_LT(help.find("\n  profile "), help.find("\nOther commands:"));
  EXPECT_GT(help.find("\n  buildid-list "), help.find("\nOther commands:"));
  EXPECT_THAT(help, Not(HasSubstr("srcline")));
  EXPECT_THAT(output_of("perfhost help keys"), ContainsRegex("\n  srcline +The source file"));
  EXPECT_THAT(output_of("perfhost help formats"), ContainsRegex("\n  pprof +A profile"));
  EXPECT_THAT(output_of("perfhost help sched"), ContainsRegex("Actions:\n(.*\n)*  sched map "));
}

TEST_F(Help, OfEachCommandHasExamplesThatParse) {
  const auto commands = lines_of("perfhost --list-cmds");
  EXPECT_GT(commands.size(), 50);
  for (const auto& command : commands) {
    const auto examples =
        lines_of("perfhost --help " + command + " | sed -n '/^Examples:/,/^$/s/^  perfhost //p'");
    EXPECT_THAT(examples, Not(IsEmpty())) << command;
    // With --help, the options are checked and nothing runs.
    for (const auto& example : examples) output_of("perfhost --help " + example);
  }
}

TEST_F(Help, HasNoLineThatLeansOnAnother) {
  EXPECT_EQ(run("{ perfhost --list-cmds; echo keys; echo formats; } | xargs -L1 perfhost help | "
                "grep -E '  (The same|That |Those |It |Its |Likewise)|, likewise'")
                .out,
            "");
}

TEST_F(Help, TellsWhatIsLeftOutFromATypo) {
  expect_failure("perfhost daemon", "perf has 'daemon', which perfhost leaves out: use `perfhost");
  expect_failure("perfhost sched replay", "perf has 'replay', which perfhost leaves out: ");
  expect_failure("perfhost report --gtk", "perf has '--gtk', which perfhost leaves out: use ");
  expect_failure("perfhost --paginate report", "perf has '--paginate', which");
  expect_failure("perfhost reprot", "Did you mean: report");
  EXPECT_THAT(run("perfhost stat --gtk true").err, Not(HasSubstr("leaves out")));
}

using Verbose = LiveSandbox;

TEST_F(Verbose, TellsOfEventsSettingsAndSymbolFiles) {
  const std::string record = " -e faults:u -c 1 -g known-counts faults 100 2>&1";
  EXPECT_THAT(output_of("perfhost record -v" + record),
              ContainsRegex("sampling faults:u once in 1 on [0-9]+ counters, with call stacks"));
  EXPECT_THAT(output_of("perfhost record -vv" + record), HasSubstr("perf_event_attr:\n"));
  output_of("perfhost config report.children=false");
  const auto told = run("perfhost report --stdio -v");
  EXPECT_THAT(told.err, ContainsRegex("report.children = false \\([^\n]*perfconfig"));
  EXPECT_THAT(told.err, ContainsRegex("perf.data has [0-9]+ samples of faults:u, and lost 0"));
  EXPECT_THAT(told.err, ContainsRegex("known-counts: names from /"));
  EXPECT_EQ(told.out, output_of("perfhost report --stdio"));
}

}  // namespace
}  // namespace perfhost::test
