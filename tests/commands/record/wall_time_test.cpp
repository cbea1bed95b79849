// --off-cpu, against a program that measures its own waits.
#include <fmt/format.h>

#include "support/folded_stacks.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::Key;
using ::testing::MatchesRegex;

using Times = std::map<std::string, double>;

class WallTime : public LiveSandbox {
 protected:
  // In milliseconds, by the cells of each row joined by '|'.
  Times times_by(const std::string& keys, const std::string& options = "") const {
    Times times;
    const auto report = fmt::format(
        "perfhost report -f -q --no-children -g none -t '|' -F period -s {} {} | sed -E 's/ *\\| "
        "*/|/g'",
        keys, options);
    for (const auto& line : lines_of(report))
      times[line.substr(line.find('|') + 1)] += std::stod(line) / 1e6;
    return times;
  }

  // What the program printed, as "NAME MILLISECONDS".
  Times truth() const {
    Times times;
    for (const auto& line : content_lines(read("out")))
      times[line.substr(0, line.find(' '))] += std::stod(line.substr(line.find(' ')));
    return times;
  }

  static double sum_of(const Times& times, const std::string& start) {
    double sum = 0;
    for (const auto& [row, time] : times) sum += row.starts_with(start) ? time : 0;
    return sum;
  }

  static std::string on_deadlock(const std::string& user, const std::string& command) {
    return user + "known-waits deadlock & stuck=$!; trap 'kill -9 $stuck' EXIT; " +
           "until [ $(cat /proc/$stuck/task/*/wchan | grep -o futex | wc -l) = 3 ]; do sleep 0.01; "
           "done; " +
           user + command;
  }

  void expect_deadlock() const {
    auto times = times_by("state,reason,sym");
    for (const std::string function : {"take_left_first", "take_right_first"})
      EXPECT_GT(times["blocked|lock|[.] " + function], 400) << ::testing::PrintToString(times);
    expect_stacks(FoldedStacks(lines_of(FoldedStacks::command)), ";take_left_first;",
                  "start_thread;left_thread;take_left_first;.*(futex|ptrace_stop)", 0, 1);
  }
};

class WallTimeAsRoot : public WallTime {
 protected:
  void SetUp() override {
    WallTime::SetUp();
    if (with_tracefs().empty()) GTEST_SKIP() << "needs root, and tracefs";
  }

  bool sees_wakers() const {
    return part_needs(output_of("readlink /proc/self/ns/pid") == "pid:[4026531836]\n",
                      "needs the machine's own process ids");
  }
};

TEST_F(WallTimeAsRoot, AddsUpToEachThreadsLifetime) {
  output_of("perfhost record -q --off-cpu taskset -c 0 known-waits spinners >out");
  auto times = times_by("comm,state");
  for (const auto& [thread, lifetime] : truth()) {
    EXPECT_NEAR(sum_of(times, thread + "|"), lifetime, 0.03 * lifetime) << thread;
    EXPECT_GT(times[thread + "|runnable"], 0.5 * lifetime) << thread;
  }
  EXPECT_EQ(truth().size(), 4);
}

TEST_F(WallTimeAsRoot, ChargesEachWaitToItsFunctionWithItsReasonAndWaker) {
  output_of("perfhost record -q --off-cpu known-waits reasons >out");
  const auto times = times_by("sym");
  for (const auto& [function, time] : truth())
    EXPECT_NEAR(sum_of(times, "[.] " + function), time, 0.03 * time + 0.5) << function;
  EXPECT_THAT(times, Not(Contains(Key(HasSubstr("schedule"))))) << "only running code is there";

  const auto rows = times_by("sym,reason");
  for (const std::string row : {"wait_for_mutex|lock", "wait_for_pipe|pipe", "wait_for_child|child",
                                "wait_for_socket|network", "wait_for_time|sleep"})
    EXPECT_GT(sum_of(rows, "[.] " + row), 50) << row << ::testing::PrintToString(rows);
  if (!sees_wakers()) return;
  EXPECT_GT(sum_of(rows, "[.] wait_in_poll|network"), 50);
  const auto wakers = times_by("sym,waker");
  for (const std::string row :
       {"wait_for_mutex|helper: release_mutex", "wait_for_pipe|helper: fill_pipe",
        "wait_for_time|[interrupt]: hrtimer_wakeup"})
    EXPECT_GT(sum_of(wakers, "[.] " + row), 50) << row << ::testing::PrintToString(wakers);
  EXPECT_THAT(times_by("waker_stack"),
              Contains(Key(MatchesRegex("helper: .*start_thread;helper_thread;release_mutex"))));
}

TEST_F(WallTimeAsRoot, LeadsProfilesTable) {
  EXPECT_THAT(
      output_of("perfhost profile -q --off-cpu known-waits reasons 2>&1 | grep -m1 '%.*\\[\\.\\]'"),
      ContainsRegex("% +[0-9]+ +sleep +known-waits +\\[\\.\\] helper_thread"));
}

TEST_F(WallTimeAsRoot, KnowsTheDiskFromAPageFault) {
  if (output_of("stat -f -c %T .") == "tmpfs\n") GTEST_SKIP() << "needs a folder on a disk";
  output_of("perfhost record -q --off-cpu known-waits disk");
  const auto rows = times_by("sym,reason");
  EXPECT_THAT(rows, Contains(Key("[.] wait_for_disk|disk")));
  EXPECT_THAT(rows, Contains(Key("[.] wait_for_page|page fault")));
}

TEST_F(WallTimeAsRoot, ShowsWhereADeadlockedProcessIsStuck) {
  output_of(on_deadlock("", "perfhost record -q --off-cpu -p $stuck sleep 0.5"));
  expect_deadlock();
}

TEST_F(WallTimeAsRoot, CutsAWaitDownToTheTimeThatIsAskedFor) {
  output_of("perfhost record -q --off-cpu sleep 0.5");
  const auto end = std::stod(
      output_of("perfhost script -G -F time,period,event | grep offcpu | sort -k2 -n | tail -1"));
  const auto middle = fmt::format("--time {:.6f},{:.6f}", end - 0.3, end - 0.2);
  EXPECT_NEAR(times_by("reason", middle)["sleep"], 100, 0.01);
}

TEST_F(WallTimeAsRoot, WritesPerfsEventAndShowsOneTable) {
  for (const std::string events : {"", "-e dummy", "-g", "--call-graph dwarf"}) {
    output_of("perfhost record -q --off-cpu " + events + " sleep 0.2");
    EXPECT_EQ(output_of("perfhost report | grep -c '^# Samples'"), "1\n") << events;
    EXPECT_GT(times_by("reason")["sleep"], 195) << events;
    for (const std::string tool : {"perfhost", "perf"}) {
      if (tool == "perf" && !part_needs_perf()) continue;
      EXPECT_THAT(output_of(tool + " script -G -F period,event"),
                  ContainsRegex("[0-9]{9} +offcpu-time:"))
          << tool << events;
    }
  }
  output_of("perfhost record -q --off-cpu -e faults sleep 0.1");
  EXPECT_THAT(lines_of("perfhost report | grep '^# Samples' | cut -d\\' -f2"),
              ElementsAre("faults", "offcpu-time"));
  EXPECT_THAT(
      output_of(
          "perfhost record -q --off-cpu -o - sleep 0.2 | perfhost report -i - -g none -s reason"),
      HasSubstr("sleep"));
}

TEST_F(WallTimeAsRoot, ChargesAThreadThatIsStillBlockedAtTheEnd) {
  output_of(
      "perfhost record -q --off-cpu sh -c 'touch ready; exec sleep 100' & "
      "until [ -e ready ]; do sleep 0.01; done; sleep 1; kill $!; wait $!");
  EXPECT_GT(times_by("comm,reason")["sleep|sleep"], 100);
  expect_failure("perfhost record --off-cpu --overwrite true", "cannot go with --overwrite");
}

TEST_F(WallTimeAsRoot, HasEachStretchForWhichItWasEnabled) {
  output_of(R"(mkfifo ctl ack; exec 3<>ctl 4<>ack; sleep 100 & sleeper=$!; trap 'kill $sleeper' EXIT
    perfhost record -q --off-cpu -p $sleeper -D -1 --control fifo:ctl,ack & recorder=$!
    for word in enable disable enable stop; do echo $word >&3; read -t 30 -u 4; sleep 0.3; done
    wait $recorder)");
  EXPECT_GT(times_by("state")["blocked"], 550);
}

TEST_F(WallTimeAsRoot, LeavesOutTheTimeBeforeADelayEnds) {
  output_of("perfhost record -q --off-cpu -D 600 sleep 1");
  const double blocked = times_by("reason")["sleep"];
  EXPECT_GT(blocked, 0);
  EXPECT_LT(blocked, 500);
}

class WallTimeOfAUser : public WallTime {
 protected:
  void SetUp() override {
    WallTime::SetUp();
    user = as_ordinary_user();
    if (user.empty()) GTEST_SKIP() << "needs an ordinary user who may record";
  }

  std::string user;
};

TEST_F(WallTimeOfAUser, HasTheStacksOfLongWaits) {
  output_of(user + "perfhost record -q --off-cpu known-waits reasons >out");
  const auto times = times_by("sym");
  const auto all = truth();
  EXPECT_NEAR(sum_of(times_by("comm,state"), "known-waits|"), sum_of(all, ""),
              0.1 * sum_of(all, ""));
  // A busy machine may keep the recorder from one.
  const auto is_seen = [&](const auto& each) { return sum_of(times, "[.] " + each.first) > 50; };
  EXPECT_GE(std::ranges::count_if(all, is_seen), std::ssize(all) - 2)
      << ::testing::PrintToString(times);
}

TEST_F(WallTimeOfAUser, IncludesTheTimeInTheKernel) {
  output_of(user +
            "perfhost record -q --off-cpu bash -c 'TIMEFORMAT=\"dd %R\"; "
            "time dd if=/dev/urandom of=/dev/null bs=1M count=200 status=none' 2>out");
  const double lifetime = 1000 * truth().at("dd");
  EXPECT_NEAR(times_by("comm")["dd"], lifetime, 0.03 * lifetime + 50);
}

TEST_F(WallTimeOfAUser, ShowsWhereADeadlockedProcessIsStuck) {
  if (run("grep -v 0 /proc/sys/kernel/yama/ptrace_scope").status == 0)
    GTEST_SKIP() << "kernel.yama.ptrace_scope is set";
  output_of(
      on_deadlock(user, "perfhost record -q --off-cpu -p $stuck sleep 0.5 && chown 0 perf.data") +
      " || chown 0 perf.data");
  expect_deadlock();
}

}  // namespace
}  // namespace perfhost::test
