// When the browser opens, and how it treats the terminal.
#include <csignal>

#include "small_profile.hpp"

namespace perfhost::test {
namespace {

using Display = SmallProfile;

TEST_F(Display, IsTextWhereTheBrowserIsNotWantedOrCannotBe) {
  output_of(
      "mkdir -p bare/bin bare/lib/perfhost/plugins && cp $BUILD/bin/perfhost bare/bin && "
      "ln -s $BUILD/lib/perfhost/plugins/*.so bare/lib/perfhost/plugins && "
      "ln -s $BUILD/lib/perfhost/*.so bare/lib/perfhost && "
      "rm bare/lib/perfhost/plugins/browse.so");
  write("off", "[tui]\nreport = off\n");
  for (const std::string command :
       {"perfhost report --stdio", "perfhost report --format text", "perfhost report --header",
        "TERM=dumb perfhost report", "TERM=nonesuch perfhost report", "perfhost report </dev/null",
        "PERF_CONFIG=off perfhost report", "bare/bin/perfhost report"}) {
    start(command + " -g none", 100, 80);
    see_end();
    see(AllOf(HasSubstr("# Samples: 5 of event 'cycles'"), Not(HasSubstr("browse"))));
  }
  start("PERF_CONFIG=off perfhost report --tui");
  see("? help");
  start("bare/bin/perfhost report --tui");
  see("cannot open the browser: the plugin browse.so is missing");
  expect_failure("perfhost report --tui", "standard output is not a terminal");
  expect_failure("perfhost report -M intel", "it is for the browser");
  expect_failure("perfhost report --tui --stats", "--stats is for text");
}

TEST_F(Display, TextLoadsNoTerminalLibrary) {
  EXPECT_THAT(output_of("LD_DEBUG=files perfhost report 2>&1 | grep 'calling init'"),
              AllOf(HasSubstr("report.so"), Not(HasSubstr("browse.so")), Not(HasSubstr("curses"))));
}

TEST_F(Display, MistakesAndDamageAreTold) {
  start("perfhost report -s nonsense");
  see_end(1);
  see("unknown sort key 'nonsense'");
  const auto whole = recording.pipe();
  write("perf.data", whole.substr(0, whole.size() - 4));
  start("perfhost report");
  see(AllOf(HasSubstr("[k] main"), HasSubstr("perf.data is damaged at offset")));
  press("q");
  see_end();
  see("warning: perf.data is damaged");
}

TEST_F(Display, IsRestoredOnEveryExit) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGSEGV, SIGABRT}) {
    browse("");
    output_of("kill -" + std::to_string(signal) + " $(cat pid)");
    see_end(128 + signal);
  }
  browse("");
  press("C-c");
  see_end();
  browse("");
  press("Escape");
  see("Quit?");
  press("Enter");
  see_end();
}

TEST_F(Display, EndsWithItsTerminalEvenIfHangupsAreIgnored) {
  start("trap '' HUP; exec perfhost report");
  see("? help");
  tmux("kill-server");
  wait_until("! grep -qs '^State:.[^Z]' /proc/$(cat pid)/status");
}

TEST_F(Display, FollowsResizes) {
  start("LINES=30 COLUMNS=100 exec perfhost report -s sym");
  see("[k] draw");
  tmux("resize-window -x 40 -y 5");
  see("Children Self Symbol\n+ 95.00% 0.00% [k] main\n+ 85.00% 85.00% [k] copy\n? help");
  press("End");
  see_selected(HasSubstr("5.00% 5.00%"));
  // Every view and dialog must survive a window with no room for it.
  tmux("resize-window -x 2 -y 1");
  press("'?' x m q s C-c g Down / C-c q");
  tmux("resize-window -x 120 -y 50");
  press("'?'");
  see(AllOf(HasSubstr("Zoom into the file"), HasSubstr("Go back, or quit")));
}

TEST_F(Display, AlignsWideCharactersAndKeepsControlsOut) {
  recording.name(time, 30, "计算线程");
  recording.function(0x5000, "größe\033[2J");
  add({.ip = 0x5010, .pid = 30, .period = 100});
  browse("--no-children -s comm,sym");
  see("[k] gr");
  EXPECT_THAT(tmux("capture-pane -p"),
              AllOf(HasSubstr("  计算线程  [k] größe?[2J\n"), HasSubstr("  app       [k] copy\n")));
  press("/");
  type("ö");
  see("+ 50.00% 计算线程 [k] größe?[2J\n?");
  browse("--no-children -s comm,sym -w 0,6");
  see("+ 50.00% 计算… [k] gr");
  start("LC_ALL=C perfhost report --no-children -s comm,sym");
  see("+ 50.00% ???? [k] gr??e");
}

TEST_F(Display, HonoursNoColor) {
  const auto colour = ContainsRegex("\033\\[([0-9]+;)*(3[0-8]|4[0-8])[;m]");
  browse("");
  EXPECT_THAT(tmux("capture-pane -pe"), colour);
  start("NO_COLOR=1 perfhost report");
  see_selected(HasSubstr("[k] main"));
  EXPECT_THAT(tmux("capture-pane -pe"), Not(colour));
  press("g");
  see("▏main");
  EXPECT_THAT(tmux("capture-pane -pe"), Not(colour));
}

}  // namespace
}  // namespace perfhost::test
