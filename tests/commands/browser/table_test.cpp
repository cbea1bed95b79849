#include "small_profile.hpp"
#include "support/custom_recording.hpp"

namespace perfhost::test {
namespace {

using Table = SmallProfile;

TEST_F(Table, ShowsTheRowsOfTheTextAndSwitchesEvents) {
  browse("-s comm,sym -n");
  see("5 samples · event count 100");
  std::string rows;
  for (const auto& line :
       lines_of("perfhost report -s comm,sym -n | sed '/faults/,$d' | grep '[[].]'"))
    rows.append("\n+ ").append(line);
  see(HasSubstr("Children Self Samples Command Symbol" + rows + "\n"));
  press("Tab");
  see(AllOf(HasSubstr("event count 7\n"), HasSubstr("+ 100.00% 100.00% 1 app [k] draw")));
  press("BTab");
  see("event count 100");
  press("q");
  see_end();
}

TEST_F(Table, OpensAndClosesCallChains) {
  browse("-s sym");
  press("Enter");
  see("- 95.00% 0.00% [k] main\nmain\n+ 50.00% parse\n+ 45.00% draw\n+ 85.00%");
  press("Down Down +");
  see("- 50.00% parse\n40.00% copy\n+ 45.00% draw\n");
  press("c");
  see_selected(HasSubstr("+ 95.00% 0.00% [k] main"));
  press("e");
  see("- 50.00% parse\n40.00% copy\n- 45.00% draw\ncopy\n+ 85.00%");
  press("E");
  see(AllOf(HasSubstr("- 45.00% 0.00% [k] draw\ndraw\ncopy\n"), Not(HasSubstr("\n+ "))));
  press("C");
  see(Not(HasSubstr("\n- ")));
  press("A");
  see("Overhead Symbol\n+ 85.00% [k] copy\n");
  press("e");
  see("copy\n- 45.00% draw\nmain\n- 40.00% parse\nmain\n");
  press("I");
  see("- 85.00% [k] copy\nmain\n- 45.00% draw\ncopy\n- 40.00% parse\ncopy\n");
  press("V");
  see("- 45.00% draw draw\n");  // Each function here is a file of its own.
}

TEST_F(Table, FollowsTheShapeThatChainsAreAskedIn) {
  browse("-s sym --no-children -g folded,caller,count");
  press("Enter");
  see("- 85.00% [k] copy\n2 main;draw;copy\n1 main;parse;copy\n");
}

TEST_F(Table, OpensTheLevelsOfAHierarchy) {
  browse("--hierarchy -s comm,sym");
  see("Overhead Command / Symbol\n+ 70.00% app\n+ 30.00% helper\n");
  press("Enter Down Enter");
  see("- 70.00% app\n- 60.00% [k] copy\nmain\n+ 40.00% parse\n+ 20.00% draw\n+ 10.00% [k] parse\n");
  press("Up a");
  see("Select a row with the key symbol");
  press("T");
  see("Children Self Command Symbol");
}

TEST_F(Table, ZoomsToACommandWithAllItsThreadsOrToOneThread) {
  browse("--no-children -s comm,sym");
  press("t");
  see("command app (shares of all)\nOverhead Command Symbol\n+ 60.00% app [k] copy\n"
      "+ 10.00% app [k] parse\n?");
  press("F");
  see("+ 85.71% app [k] copy\n+ 14.29% app [k] parse\n");
  press("t s C-u");
  type("pid,sym");
  see("+ 25.00% 20:helper [k] copy");
  press("t");
  see("thread 1:app (shares of this)\nOverhead Pid:Command Symbol\n+ 100.00% 1:app [k] copy\n?");
  press("Escape");
  see("+ 10.00% 2:app [k] parse");
}

TEST_F(Table, ZoomsToAFileOrToTheStacksOfAFunction) {
  browse("-s dso,sym");
  press("End d");
  see(ContainsRegex("file lib.so [^\n]*\n[^\n]*\n. 5.00% 5.00% lib.so [^\n]*\n. help"));
  press("d Home Down Down y");
  see("function parse (shares of all)");
  see(AllOf(HasSubstr("+ 50.00% 0.00% main"), HasSubstr("+ 40.00% 40.00% copy"),
            Not(HasSubstr("draw"))));
  see_selected(HasSubstr("parse"));
  press("m");
  see(AllOf(HasSubstr("Annotate parse"), HasSubstr("Zoom out of function parse")));
  press("Down Down Enter");
  see("+ 45.00% 0.00% draw");
  press("K");
  see(ContainsRegex("without the kernel\n[^\n]*\n. 100.00% 100.00% lib.so"));
}

TEST_F(Table, ASymbolAsTheArgumentIsASearch) {
  browse("-s sym ra");
  see("names with 'ra' (shares of all)");
  press("Escape");
  see("[k] main");
}

TEST_F(Table, SearchesAndLimits) {
  browse("-s sym");
  press("/");
  type("ra");
  see("names with 'ra' (shares of all)\nChildren Self Symbol\n+ 45.00% 0.00% [k] draw\n?");
  press("/");
  type("Ra");
  see("No samples match");
  press("Enter e a t q");  // None of these has a row to work on. The last closes the menu.
  press("Escape");
  see("[k] main");
  press("L");
  type("60");
  see("+ 85.00% 85.00% [k] copy\n?");
  press("L");
  type("101");
  see("expected a number from 0 to 100");
  press("P");
  see("Wrote perf.hist.0");
  EXPECT_THAT(
      lines_of("cat perf.hist.0"),
      ElementsAre("Children Self Symbol", "+ 95.00% 0.00% [k] main", "+ 85.00% 85.00% [k] copy"));
}

TEST_F(Table, ChangesKeysWithoutReadingAgain) {
  write("pipe.data", recording.pipe());
  start(
      "cat pipe.data | perfhost --plugin $BUILD/sdk/examples/namespace.so report --tui "
      "--no-children");
  see("? help");
  press("s C-u");
  type("cpu");
  see("Overhead CPU\n+ 60.00% 000\n+ 40.00% 001\n");
  press("s C-w n a m Tab");
  see("Sort by: namespace\n");
  press("Enter");
  see("Overhead Namespace\n+ 100.00% (global)\n");
  press("s C-u");
  type("symbl");
  see(AllOf(HasSubstr("unknown sort key 'symbl'"), HasSubstr("+ 100.00% (global)")));
  press("s C-u");
  type("time");
  see("+ 40.00% 1.000000\n+ 25.00% 4.000000\n");
}

TEST_F(Table, KeepsTheDetailsOfSamples) {
  CustomRecording custom;
  custom.event("loads",
               {.sample_period = 1, .sample_type = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT});
  for (std::uint64_t index = 0; index < 2000; ++index)
    custom.sample(0, index + 1, 0x10, custom.words({1, 0x20, 0x30, 0, index < 500 ? 7U : 9U}));
  write("perf.data", custom.bytes());
  browse("-s symbol_from,symbol_to");
  see("100.00% [.] 0x0000000000000020 [.] 0x0000000000000030");
  press("y");
  see("function 0x20");
  browse("--no-branch-stack");
  see("Command Shared Object Symbol");
  press("s C-u");
  type("local_weight");
  see("75.00% 9\n25.00% 7\n");
}

TEST_F(Table, ShortensNamesThatDoNotFit) {
  recording.function(0x5000, "std::map<int, std::vector<long> >::at");
  add({.ip = 0x5010, .period = 50});
  browse("--no-children -s sym", 42, 12);
  see("[k] std::map<…>::at\n");
  press("N");
  see("[k] std::map<int, std::");
  press("g");
  see("▏map<…>::at");
}

using FlameGraph = SmallProfile;

TEST_F(FlameGraph, GivesEachFrameItsShareOfTheWidth) {
  browse("");
  press("g");
  see("▏all\n▏main ▏0x10\n▏parse ▏draw\n▏copy ▏copy\n");
  const auto frames = [](const std::string& name, std::size_t width) {
    return "▏" + name + std::string(width - 1 - name.size(), ' ');
  };
  EXPECT_THAT(tmux("capture-pane -p"), AllOf(HasSubstr(frames("main", 95) + "▏0x10"),
                                             HasSubstr(frames("parse", 50) + "▏draw")));
  press("Down Down Right");
  see("45.00% 2 samples draw");
  press("Enter");
  see("▏all\n▏main\n▏draw\n▏copy\n");
  press("/");
  type("copy");
  see("'copy' is in 85.00%");
  press("n");
  see("45.00% 2 samples copy");
  press("I");
  see("▏all\n▏copy ▏parse ▏0x10\n▏draw ▏parse ▏main\n");
  press("Tab");
  see("▏all\n▏draw\n▏main\n");
  press("q");
  see("Children Self");
}

}  // namespace
}  // namespace perfhost::test
