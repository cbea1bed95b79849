// `top` watches a shell that runs what it is told to. Each run of tree-fp has 400 faults in
// tree::touch, of which 300 are under tree::left.
#include <unistd.h>

#include <numeric>

#include "terminal.hpp"

namespace perfhost::test {
namespace {

class Top : public OnTerminal {
 protected:
  void SetUp() override {
    OnTerminal::SetUp();
    LiveSandbox::SetUp();  // NOLINT(bugprone-parent-virtual-call): the parent needs no events.
    // The FIFO is open for writing too, so the shell outlasts each writer.
    if (!IsSkipped()) output_of("mkfifo orders; sh <>orders >shell.out 2>&1 & echo $! >shell.pid");
  }

  void TearDown() override {
    run("kill $(cat shell.pid)");
    OnTerminal::TearDown();
  }

  void order(const std::string& command) const {
    write("order", command + "\necho >done\n");
    output_of("rm -f done; cat order >orders");
    wait_until("test -e done");
  }

  void watch(const std::string& options) {
    start(top + options, 120, 50);
    see("? help");
  }

  void watch_as_text(const std::string& options) {
    output_of("rm -f text");
    start(top + options + " >text");
    wait_until("grep -qs samples/s text");
  }

  void finish() const {
    output_of("echo exit >orders");
    see_end();
  }

  // Of the rows that match, at each refresh.
  std::vector<long> counts(const std::string& pattern) const {
    std::vector<long> all;
    for (const auto& line : lines_of("awk '/^ *[0-9].*" + pattern + "/ { print $2 }' text"))
      all.push_back(std::stol(line));
    return all;
  }

  long total(const std::string& pattern) const {
    const auto all = counts(pattern);
    return std::accumulate(all.begin(), all.end(), 0L);
  }

  const std::string top = "exec perfhost top -e faults:u -c 1 -d 0.1 -p $(cat shell.pid) ";
};

TEST_F(Top, ShowsEachSampleOnceWhenZeroing) {
  watch_as_text("-z -n -s comm,sym");
  order("tree-fp; tree-fp");
  finish();
  EXPECT_EQ(total("tree-fp +... tree::touch"), 800);
  EXPECT_THAT(read("text"), HasSubstr("the target has ended"));
}

TEST_F(Top, KeepsSevenEighthsAtEachRefresh) {
  watch_as_text("-n -s sym");
  order("tree-fp");
  wait_until("test $(grep -c tree::touch text) -ge 12");
  finish();
  const auto all = counts("tree::touch");
  EXPECT_GT(all.at(4), 150);
  for (std::size_t index = all.size() - 4; index < all.size(); ++index)
    EXPECT_NEAR(static_cast<double>(all[index]), static_cast<double>(all[index - 1]) * 7 / 8, 1);
}

TEST_F(Top, NoRowPassesTheWholeUnderFilters) {
  watch_as_text("-g -s sym --symbols main,tree::left,tree::touch --percentage relative");
  order("tree-fp");
  finish();
  EXPECT_THAT(read("text"), AllOf(ContainsRegex("0.00%  ... tree::left"),
                                  Not(ContainsRegex("%  ... tree::right"))));
  const auto largest = output_of("grep -oE '[0-9]+[.][0-9]+%' text | sort -n | tail -1");
  EXPECT_THAT(std::stod(largest), AllOf(::testing::Gt(85), ::testing::Le(100)));
}

TEST_F(Top, UnwindsCopiedStacks) {
  for (const std::string mode : {"dwarf,1024", "auto,1024"}) {
    output_of("perfhost top -e faults:u -c 1 -z --no-children -s sym --call-graph " + mode +
              ",folded,caller,count,0 tree-optimised >text");
    EXPECT_EQ(output_of("awk '/main;tree::left;tree::touch/ { sum += $1 } END { print sum }' text"),
              "300\n")
        << mode;
  }
}

TEST_F(Top, HidesRowsWithFewSamples) {
  const std::string command = "perfhost top -e faults:u -c 1 -z -d 600 -n -s sym --count-filter ";
  output_of(command + "1 tree-fp >text");  // A refresh may split the 400.
  EXPECT_GE(total("tree::touch"), 399);
  output_of(command + "400 tree-fp >text");
  EXPECT_EQ(total("tree::touch"), 0);
}

TEST_F(Top, GroupsTracepointsByTheirPayloads) {
  const auto prefix = with_tracefs();
  if (prefix.empty()) GTEST_SKIP() << "no tracefs";
  output_of(prefix +
            "perfhost top -e syscalls:sys_enter_getpgid -z -n known-counts calls 11 >text");
  EXPECT_EQ(total("pid: 0x0+$"), 6);
  EXPECT_EQ(total("pid: 0x0+1$"), 5);
}

TEST_F(Top, CountsOnlyWhileItIsSwitchedOn) {
  const auto prefix = with_tracefs();
  if (prefix.empty()) GTEST_SKIP() << "no tracefs";
  const auto count = [&](const std::string& options) {
    output_of(prefix + "perfhost top -e syscalls:sys_enter_getpgid,syscalls:sys_exit_getpgid -z " +
              options + " -n -s comm known-counts calls 11 >text");
    return total("known-counts");
  };
  EXPECT_EQ(count("--switch-off syscalls:sys_exit_getpgid"), 1);
  EXPECT_EQ(count("--switch-on syscalls:sys_exit_getpgid"), 10);
}

TEST_F(Top, TakesPluginKeysAndKeysOnTheSample) {
  output_of(
      "mkdir -p .local/share/perfhost/plugins && "
      "ln -s $BUILD/sdk/examples/namespace.so .local/share/perfhost/plugins");
  watch_as_text("-z -n --hierarchy -s namespace,addr");
  order("tree-fp");
  finish();
  EXPECT_GE(total(" tree$"), 450);
  EXPECT_GE(std::ranges::max(counts(" 0x")), 100);
}

TEST_F(Top, HidesUserSpaceOrTheKernel) {
  watch_as_text("-U -n");
  order("tree-fp");
  output_of("kill -INT $(cat pid)");
  see_end();
  EXPECT_THAT(read("text"), Not(HasSubstr("[.]")));
  watch_as_text("-K -z -n -E 1");
  order("tree-fp");
  finish();
  EXPECT_GT(total("tree::touch"), 0);
  EXPECT_LE(counts("").size(), lines_of("grep Event: text | tr -d '#'").size());
}

TEST_F(Top, ForgetsProgramsThatHaveEndedAndKeepsThoseThatRun) {
  watch_as_text("-z -n -s dso,sym");
  order("mkfifo go; known-counts wait faults 700 <>go &");
  wait_until("test $(grep -c samples/s text) -ge 3");
  order("cp $BUILD/tests/programs/tree-fp first; ./first");
  wait_until("grep -q /first$ /proc/$(cat pid)/maps");
  int runs = 1;
  while (run("grep -q /first$ /proc/$(cat pid)/maps").status == 0) {
    ASSERT_LT(runs, 1000);
    order("for n in 1 2 3 4 5; do last=$((last + 1)); cp first copy$last; ./copy$last; done");
    runs += 5;
  }
  order("echo >go; wait");
  finish();
  EXPECT_EQ(total("tree::touch"), 400 * runs);
  EXPECT_GE(total("known-counts +... .*perform"), 700);
}

TEST_F(Top, IsTheBrowserOnATerminal) {
  watch("-g -d 0.5 --no-children");
  order("tree-fp");
  see_selected(HasSubstr("tree-fp [.] tree::touch"));
  press("Enter");
  see(ContainsRegex("% tree::left\n[^\n]*% tree::re"));
  press("f");
  see("paused");
  order("known-counts faults 5000");
  press("f s C-u");
  type("comm");
  see(AllOf(HasSubstr("samples/s"), HasSubstr("% tree-fp\n")));
  order("tree-optimised");
  see("% tree-optimised\n");
  EXPECT_THAT(screen(), Not(HasSubstr("known-counts")));
  press("g");
  see("▏tree::touch");
  press("q z");
  see("Waiting for samples");
  press("q");
  see_end();
}

TEST_F(Top, AnnotatesLive) {
  watch("-d 0.3 --sym-annotate tree::touch");
  order("tree-fp");
  see_selected(HasSubstr(" 100.00 │"));
  press("t t");
  see_selected(ContainsRegex(" [0-9]{1,3} │"));
  order("for n in $(seq 60); do tree-fp; done");
  see_selected(ContainsRegex(" [0-9]{4,} │"));
  output_of("echo exit >orders");
  see("the target has ended");
}

TEST_F(Top, PrintsOverTheScreenWithStdio) {
  start(top + "--stdio --sym-annotate tree::touch", 100, 50);
  see("No samples in tree::touch");
  order("tree-fp");
  see(ContainsRegex("\n100.00 "));
  press("q");
  see_end();
}

TEST_F(Top, TakesSingleKeysAgainAfterAStop) {
  start(
      "set -m; perfhost top -e faults:u -d 0.1 --stdio -p $(cat shell.pid)\n"
      "stty $(cat modes.before); echo >stopped; fg");
  see("samples/s");
  press("C-z");
  wait_until("test -e stopped");
  press("q");
  see_end();
}

TEST_F(Top, RefreshesWhileAKeyRepeats) {
  watch("");
  output_of("while tmux -S socket send-keys Up; do :; done >/dev/null 2>&1 &");
  order("tree-fp");
  see("tree::touch");
}

TEST_F(Top, NotesWhatTheCgroupKeysNeed) {
  if (geteuid() != 0) GTEST_SKIP() << "not root";
  const auto inode = lines_of("printf %x $(stat -Lc %i /proc/self/ns/cgroup)").at(0);
  EXPECT_THAT(output_of("perfhost top -e faults:u -c 1 -s cgroup,cgroup_id sh -c 'tree-fp; :'"),
              ContainsRegex("% +/[^ ]* +[0-9]+/0x" + inode));
}

TEST_F(Top, RunsACommandAndGivesItsStatus) {
  const auto outcome =
      run("perfhost top -e faults:u -c 1 -z -n -d 0.1 sh -c 'tree-fp; exit 3' >text");
  EXPECT_EQ(outcome.status, 3) << outcome.err;
  EXPECT_EQ(total("tree-fp +... tree::touch"), 400);
  expect_failure("perfhost top -s nonsense touch ran", "unknown sort key");
  EXPECT_FALSE(std::filesystem::exists(folder / "ran"));
}

TEST_F(Top, KeepsACommandOffTheScreenUntilItQuits) {
  start("perfhost top -e faults:u -c 1 sh -c 'cat; echo said; echo complained >&2; tree-fp'");
  see(AllOf(HasSubstr("the target has ended"), HasSubstr("tree::touch")));
  EXPECT_THAT(screen(), Not(HasSubstr("said")));
  press("q");
  see_end();
  see("said\ncomplained\n");
}

TEST_F(Top, EndsItsCommandAndRestoresTheTerminalOnASignal) {
  start("exec perfhost top -e faults:u sh -c 'echo $$ >child; exec sleep 1000'");
  see("? help");
  wait_until("test -s child");
  output_of("kill $(cat pid)");
  see_end();
  EXPECT_NE(run("kill -0 $(cat child)").status, 0);
}

TEST_F(Top, SamplesTheWholeSystem) {
  if (run("perfhost stat -a -e faults:u true").status != 0)
    GTEST_SKIP() << "may not count the whole system";
  output_of("cp $BUILD/tests/programs/tree-fp own-$(cat shell.pid)");
  start("exec perfhost top -e cpu-clock -F 200 -d 0.2 --comms own-$(cat shell.pid) -s cpu,sym");
  see(AllOf(HasSubstr("all CPUs"), HasSubstr("200 Hz")));
  order("./own-* time");
  see(ContainsRegex("% [0-9]{3} ... tree::spin"));
}

TEST_F(Top, RefusesMistakes) {
  expect_failure("perfhost top -s nonsense true", "unknown sort key");
  expect_failure("perfhost top -s symbol_from true", "the samples have no branches");
  expect_failure("perfhost top -d 0", "expected from 0.1 to 600 seconds");
  expect_failure("perfhost top --call-graph lbr,8", "option --call-graph");
  expect_failure("perfhost top -p 99999999", "there is no process");
  expect_failure("perfhost top --tui", "not a terminal");
}

}  // namespace
}  // namespace perfhost::test
