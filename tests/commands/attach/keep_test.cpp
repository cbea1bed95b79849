// record --keep, and what --overwrite says that it held.
#include <fmt/format.h>
#include <unistd.h>

#include "phases.hpp"
#include "support/folded_stacks.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;

class Keep : public PhasesSandbox {
 protected:
  Lines written() const { return lines_of("ls | { grep '^perf.data.2' || true; }"); }

  // The number that follows those words.
  static double number_after(const std::string& text, const std::string& words) {
    const std::size_t place = text.find(words);
    EXPECT_NE(place, std::string::npos) << text;
    return std::stod(text.substr(place + words.size()));
  }

  double seconds_sampled() const {
    const auto times = lines_of("perfhost script -G -F time | sed -n '1p;$p'");
    return std::stod(times.back()) - std::stod(times.front());
  }

  const std::string record = "perfhost record" + every_fault + "--call-graph auto ";
  const std::string await_files =
      "await_files() { until [ $(ls | grep -c '^perf.data.2') -ge $1 ]; do sleep 0.02; done; }\n";
  // Memory for a few rounds, so that what came before is soon gone.
  const std::string briefly = "--keep 1h,16K ";
};

TEST_F(Keep, HoldsTheLastSecondsWithWholeStacks) {
  const auto outcome = run(record + "--keep 2s phases early 50 ticks 3500 late 70");
  EXPECT_THAT(outcome.err, Not(HasSubstr("held only")));
  EXPECT_EQ(faults_in("early"), 0);
  EXPECT_EQ(faults_in("late"), 70);
  EXPECT_THAT(seconds_sampled(), ::testing::AllOf(::testing::Gt(1.0), ::testing::Le(2.0)));
  expect_stacks(FoldedStacks(lines_of(FoldedStacks::command)), "(tick|late);$",
                "^_start;.*perform;.*cause;(tick|late);$");
  EXPECT_THAT(written(), ElementsAre());
}

TEST_F(Keep, WritesOnEachSignalAndReplacesNothing) {
  output_of(await_files + start(record + "--keep 1h phases early 50 wait late 70 wait late 5") +
            "kill -USR2 $started; await_files 1; step; kill -USR2 $started; await_files 2\n"
            "echo >&7; wait $started");
  const auto files = written();
  ASSERT_EQ(files.size(), 2);
  for (const std::string tool : {"perfhost", "perf"}) {
    if (tool == "perf" && !part_needs_perf()) break;
    EXPECT_EQ(faults_in("early", files[0], tool), 50);
    EXPECT_EQ(faults_in("late", files[0], tool), 0);
    EXPECT_EQ(faults_in("early", files[1], tool), 50);
    EXPECT_EQ(faults_in("late", files[1], tool), 70);
    EXPECT_EQ(faults_in("late", "perf.data", tool), 75);
  }
}

TEST_F(Keep, KnowsMappingsAndNamesFromLongAgo) {
  // The orphan has its code from a process that is gone.
  for (const std::string life : {"name kept", "name kept child", "name kept orphan",
                                 "child thread name kept", "name kept orphan thread"}) {
    output_of(record + briefly + "sh -c 'phases early 9 " + life + " ticks 400 late 30 | cat'");
    for (const std::string tool : {"perfhost", "perf"}) {
      if (tool == "perf" && !part_needs_perf()) break;
      EXPECT_EQ(faults_in("early", "perf.data", tool), 0) << life;
      EXPECT_EQ(samples_by("comm,dso,sym", "--no-children -g none", tool)["kept|phases|[.] late"],
                30)
          << life << " " << tool;
    }
  }
}

TEST_F(Keep, KnowsAProcessThatRanBeforeIt) {
  output_of(start("phases thread name kept wait early 9 ticks 400 late 30 wait") + record +
            briefly + "-p $started sh -c 'echo >&7; read line <&8'");
  EXPECT_EQ(faults_in("early"), 0);
  EXPECT_EQ(samples_by("comm,dso,sym", "--no-children -g none")["kept|phases|[.] late"], 30);
}

TEST_F(Keep, KnowsTheFramesOfAnInterpreterFromLongAgo) {
  if (run("test -x /usr/bin/python3").status != 0) GTEST_SKIP() << "needs /usr/bin/python3";
  write("spin.py",
        "import time\ndef spin():\n  while time.process_time() < 0.8: sum(range(999))\nspin()\n");
  const auto outcome =
      run("perfhost record -e cpu-clock --call-graph auto --keep 1h,128K /usr/bin/python3 spin.py");
  EXPECT_THAT(outcome.err, HasSubstr("held only"));
  for (const std::string tool : {"perfhost", "perf"}) {
    if (tool == "perf" && !part_needs_perf()) break;
    EXPECT_THAT(output_of(tool + " script -F ip,sym"), ContainsRegex("[0-9a-f] spin")) << tool;
  }
}

TEST_F(Keep, KnowsTheCodeThatAJitNamedLongAgo) {
  std::string steps;
  for (int round = 0; round < 5; ++round) steps += " run=600 sleep=120";
  for (const std::string naming : {"map=hot sleep=200", "dump=hot", "dump=hot fork"}) {
    output_of(
        fmt::format("perfhost record{}{}toy-jit {}{} run=30 >maps; xargs rm -f jit-*.dump <maps",
                    every_fault, briefly, naming, steps));
    const auto names = lines_of("perfhost script -F ip,sym | grep -E '^ *200000.. '");
    EXPECT_LT(names.size(), 3000) << naming;
    EXPECT_THAT(names, ::testing::Each(::testing::EndsWith(" hot"))) << naming;
  }
}

TEST_F(Keep, SaysWhenMemoryHoldsLess) {
  const auto outcome = run(record + "--keep 1m,64K phases ticks 1000");
  EXPECT_THAT(outcome.err, HasSubstr(" s of 60 s"));
  EXPECT_GE(number_after(outcome.err, "held only the last ") + 0.01, seconds_sampled());
  EXPECT_LT(faults_in("tick"), 2000);
}

TEST_F(Keep, CutsAWaitWhereItsTimeStarts) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  output_of("perfhost record --off-cpu --keep 1s --duration 3s sleep 200");
  double seconds = 0;
  for (const auto& period : lines_of("perfhost script -G -F period"))
    seconds += std::stod(period) / 1e9;
  EXPECT_THAT(seconds, ::testing::AllOf(::testing::Ge(0.99), ::testing::Lt(2.0)));
}

TEST_F(Keep, MemoryStaysFlatThroughShortProcesses) {
  const auto kilobytes = lines_of(
      start(
          "perfhost record -e cpu-clock --call-graph auto --keep 1h,256K phases children 5000 wait "
          "children 5000 wait") +
      "size() { sleep 0.3; awk '/RssAnon/ { print $2 }' /proc/$started/status; }\n"
      "size; step; size; echo >&7; wait $started");
  // The records of each one's fork and exit alone take more than that.
  EXPECT_LT(std::stol(kilobytes.at(1)) - std::stol(kilobytes.at(0)), 400);
  EXPECT_LT(read("perf.data").size(), 2 << 20);
}

TEST_F(Keep, WritesWhenAFunctionRuns) {
  if (geteuid() != 0 || !std::filesystem::exists("/sys/bus/event_source/devices/uprobe"))
    GTEST_SKIP() << "needs root, and uprobes";
  // Only this test runs that file. A process of it that is not recorded sets nothing off.
  output_of("cp $BUILD/tests/programs/phases app\n" + await_files +
            start(record + "--keep 1h --write-on went_wrong ./app early 50 wait late 5 child wrong "
                           "wait late 70 wrong wrong") +
            "./app wrong; sleep 0.3; step; await_files 1; echo >&7; wait $started");
  const auto files = written();
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(faults_in("early", files[0]), 50);
  EXPECT_EQ(faults_in("late", files[0]), 5);
  // Later calls wait for the end, and share a file that goes on from the first.
  EXPECT_EQ(faults_in("early", files[1]), 0);
  EXPECT_EQ(faults_in("late", files[1]), 70);

  for (const std::string function : {"went_wrong", "./app:went_wrong"}) {
    output_of("rm perf.data.2*\n" + start("./app thread wait late 8 wrong wait") + record +
              "--keep 1h --write-on " + function + " -p $started sh -c 'echo >&7; read line <&8'");
    EXPECT_EQ(faults_in("late", "perf.data.2*"), 8) << function;
  }
}

TEST_F(Keep, RefusesWhatCannotWork) {
  expect_failure(record + "--write-on main phases", "--write-on needs --keep");
  expect_failure(record + "--keep 1s --write-on absent phases", "no function 'absent' in");
  expect_failure(record + "--keep 1s --write-on absent:main phases", "cannot read absent");
  expect_failure(record + "--keep 0s true", "more than 0");
  expect_failure(record + "--keep 1s,lots true", "expected a size");
  expect_failure(record + "--keep 1s -o - true", "needs a regular file");
  expect_failure(record + "--keep 1s --overwrite true", "cannot go with --overwrite");
  expect_failure(record + "--keep 1s --switch-output true", "cannot be combined");
  expect_failure("perfhost record --keep 1s -i -e '{faults,cs}:uS' true", "the modifier S");
  EXPECT_FALSE(std::filesystem::exists(folder / "perf.data"));
}

TEST_F(Keep, OverwriteSaysHowLongItHeld) {
  const auto overwrite = "taskset -c 0 perfhost record --overwrite" + every_fault;
  const auto outcome = run(overwrite + "-m 4 phases ticks 1000");
  const double held = number_after(outcome.err, "The buffers held the last ");
  EXPECT_GE(held + 0.01, seconds_sampled());
  EXPECT_LT(held, number_after(outcome.err, " s of ") - 0.5);
  EXPECT_THAT(run(overwrite + "phases late 5").err, HasSubstr("The buffers held all "));
}

}  // namespace
}  // namespace perfhost::test
