#include <fmt/format.h>

#include <sstream>

#include "support/sandbox.hpp"
#include "support/traced_recording.hpp"

namespace perfhost::test {
namespace {

using Traced = TracedRecording;
using testing::Contains;
using testing::IsSupersetOf;

class Sched : public Sandbox {
 protected:
  // cat sleeps, dog is preempted twice and ends, and CPU 1 is idle until another dog runs there.
  void write_story(Traced::Event wakeup) const {
    const Traced::Task idle{"swapper/0", 0};
    const Traced::Task cat{"cat", 7};
    const Traced::Task dog{"dog", 8};
    Traced story(
        {Traced::context_switch, wakeup, Traced::runtime, Traced::migration, Traced::fork});
    story.add_switch(0, 0, cat, 1, dog);
    story.add_about(wakeup, 2, 0, dog, cat);
    story.add_about(Traced::runtime, 5, 0, dog, dog, 5'000'000);
    story.add_switch(5, 0, dog, 0, cat);
    story.add_switch(6, 0, cat, 2, dog);
    story.add_about(wakeup, 7, 0, dog, cat);
    story.add_switch(8, 0, dog, 0x100, cat);
    story.add_switch(12, 0, cat, 1, dog);
    story.add_switch(13, 0, dog, 16, idle);
    story.add_about(wakeup, 18, 0, idle, cat);
    story.add_switch(20, 0, idle, 0, cat);
    story.add_about(Traced::fork, 21, 0, cat, dog);
    story.add_about(Traced::migration, 21, 0, cat, dog, std::int64_t{1} << 32);
    story.add_switch(22, 1, idle, 0, dog);
    story.add_switch(25, 1, dog, 1, idle);
    write("perf.data", story.bytes());
  }

  Lines sched(const std::string& words) const { return lines_of("perfhost sched " + words); }
};

TEST_F(Sched, LatencySumsTheDelays) {
  write_story(Traced::wakeup);
  EXPECT_THAT(sched("latency"),
              IsSupersetOf({"cat:7 | 0.000 ms | 3 | avg: 2.000 ms | max: 3.000 ms | "
                            "max start: 1.002000 s | max end: 1.005000 s",
                            "dog:(2) | 5.000 ms | 4 | avg: 2.500 ms | max: 4.000 ms | "
                            "max start: 1.008000 s | max end: 1.012000 s",
                            "TOTAL: | 5.000 ms | 7 |"}));
  EXPECT_THAT(
      sched("-i perf.data lat -p -s runtime --all-delays --format csv"),
      ElementsAre("comm,tid,tasks,runtime_ns,switches,avg_delay_ns,max_delay_ns,max_start_ns",
                  "dog,8,1,5000000,3,2500000,4000000,1008000000",
                  "cat,7,1,0,3,2000000,3000000,1002000000", "dog,8,1,0,1,0,0,0"));
  EXPECT_THAT(sched("latency -p --no-all-delays --format csv"),
              IsSupersetOf({"dog,8,1,5000000,3,0,0,0", "cat,7,1,0,3,2000000,3000000,1002000000"}));
  EXPECT_THAT(sched("latency -C 1"), Contains("TOTAL: | 0.000 ms | 1 |"));
}

TEST_F(Sched, EitherKindOfWakeupStartsADelay) {
  write_story(Traced::wakeup);
  const auto lines = sched("latency");
  write_story(Traced::waking);
  EXPECT_EQ(sched("latency"), lines);
}

TEST_F(Sched, AWakeupMayBeginBeforeItsTaskHasLeft) {
  const Traced::Task cat{"cat", 7};
  const Traced::Task dog{"dog", 8};
  const Traced::Task hog{"hog", 9};
  Traced story({Traced::context_switch, Traced::waking, Traced::runtime});
  story.add_switch(0, 0, dog, 1, cat);
  story.add_about(Traced::waking, 1, 1, hog, cat);
  story.add_switch(2, 0, cat, 1, dog);
  story.add_switch(5, 0, dog, 1, cat);
  // This one finds it running, and it sleeps later.
  story.add_about(Traced::waking, 6, 1, hog, cat);
  story.add_switch(7, 0, cat, 1, dog);
  story.add_about(Traced::waking, 20, 1, hog, cat);
  story.add_switch(21, 0, dog, 1, cat);
  story.add_about(Traced::runtime, 22, 1, hog, hog, 22'000'000);
  write("perf.data", story.bytes());
  EXPECT_THAT(sched("latency --format csv"),
              IsSupersetOf({"cat,7,1,0,3,2000000,3000000,1002000000", "hog,9,1,22000000,0,0,0,0"}));
}

TEST_F(Sched, TimehistGivesNoTaskTheTimeBeforeALostSwitch) {
  Traced story({Traced::context_switch});
  story.add_switch(0, 0, {"cat", 7}, 1, {"dog", 8});
  story.add_switch(9, 0, {"cat", 7}, 1, {"dog", 8});
  write("perf.data", story.bytes());
  EXPECT_THAT(sched("timehist"), Contains("1.009000 [0000] cat[7] 0.000 0.000 0.000"));
}

TEST_F(Sched, MapHasAColumnForEachCpu) {
  write_story(Traced::wakeup);
  const auto lines = sched("map");
  EXPECT_EQ(lines.at(0), "*A0 1.000000 secs A0 => dog:8");
  EXPECT_EQ(lines.at(2), "*A0 1.006000 secs");
  EXPECT_EQ(lines.at(5), "*. 1.013000 secs . => swapper:0");
  EXPECT_EQ(lines.at(7), "B0 *C0 1.022000 secs C0 => dog:8");
  EXPECT_EQ(sched("map --compact --cpus 1").at(0), "*A0 1.022000 secs A0 => dog:8 (CPU 1)");
  EXPECT_THAT(output_of("script -qec 'perfhost sched map --color-pids 7 --color-cpus 1' /dev/null"),
              testing::AllOf(HasSubstr("\033[34mB0 => cat:7"), HasSubstr("\033[41m*")));
}

TEST_F(Sched, TimehistShowsEachStay) {
  write_story(Traced::waking);
  EXPECT_THAT(sched("timehist -wMn --state"),
              IsSupersetOf({"1.002000 [0000] dog[8] awakened: cat[7]",
                            "1.006000 [0000] cat[7] 5.000 3.000 1.000 D next: dog[8]",
                            "1.008000 [0000] dog[8] 1.000 1.000 2.000 R next: cat[7]",
                            "1.020000 [0000] <idle> 0.000 0.000 7.000 I next: cat[7]",
                            "1.021000 [0000] cat[7] migrated: dog[8] cpu 0 => 1"}));
  const auto rows = [&](const std::string& options) {
    return lines_of("perfhost sched timehist " + options + " | tail -n +4");
  };
  EXPECT_THAT(rows("-t 7 --time 1.009,1.011"),
              ElementsAre("1.011000 [0000] cat[7] 2.000 1.000 2.000"));
  EXPECT_THAT(rows("-C 1 -p 8 -V"), ElementsAre("1.025000 [0001] s dog[8] 0.000 0.000 3.000"));
  EXPECT_THAT(rows("-I -C 0"), ElementsAre("1.013000 [0000] dog[8] 0.000 0.000 0.000",
                                           "1.020000 [0000] <idle> 0.000 0.000 7.000"));
}

TEST_F(Sched, TimehistSumsThemUp) {
  write_story(Traced::waking);
  EXPECT_THAT(sched("timehist -s"), IsSupersetOf({"cat[7] -1 3 5.000 1.000 2.500 4.000 60.00 0",
                                                  "dog[8] 7 1 3.000 3.000 3.000 3.000 0.00 1",
                                                  "CPU 0 idle for 7.000 msec ( 28.00%)",
                                                  "Total number of context switches: 9",
                                                  "Total scheduling time (msec): 25.000 (x 2)"}));
  EXPECT_THAT(lines_of("perfhost sched timehist -S --state | grep -A1 Terminated"),
              ElementsAre("Terminated tasks:", "dog[8] -1 3 8.000 0.000 0.000 5.000 5.000"));
  EXPECT_THAT(sched("timehist -sI"), Contains("dog[8] -1 1 7.000 7.000 7.000 7.000 0.00 0"));
}

TEST_F(Sched, MistakesAreNamed) {
  write("perf.data", Traced({Traced::waking}).bytes());
  expect_failure("perfhost sched map", "has no sched:sched_switch");
  write_story(Traced::waking);
  expect_failure("perfhost sched", "needs one of");
  expect_failure("perfhost sched -i touch record ran", "no option of 'record' takes 'touch'");
  EXPECT_THAT(output_of("perfhost help"), ::testing::Not(::testing::HasSubstr("sched lat,")));
  expect_failure("perfhost sched timehst", "Did you mean: timehist");
  expect_failure("perfhost sched latency -s mx", "Did you mean: max");
  expect_failure("perfhost sched timehist --time 2,1", "the start is after the end");
  expect_failure("perfhost sched timehist -C 3-1", "backwards");
}

// perf 6.1 cannot read this file. On each CPU, the task that leaves must be the last that came in.
TEST_F(Sched, ReadsTheSwitchesOfAnotherMachine) {
  if (run("cp \"$PERFHOST_CORPUS\"/LinuxTracepoints/perf.data .").status != 0)
    GTEST_SKIP() << "PERFHOST_CORPUS is not set";
  std::map<std::string, std::string> running;
  Counts arrivals;
  for (const auto& line :
       lines_of("perfhost script -F cpu,trace | sed -nE 's/ *(.[0-9]+.) .*prev_pid=([0-9]+).*"
                "next_pid=([0-9]+).*/\\1 \\2 \\3/p'")) {
    std::string cpu, leaving, coming;
    std::istringstream(line) >> cpu >> leaving >> coming;
    EXPECT_EQ(running.try_emplace(cpu, leaving).first->second, leaving) << line;
    ++arrivals[running[cpu] = coming];
  }
  EXPECT_GT(arrivals.size(), 10);
  Counts rows;
  for (const auto& line : lines_of("perfhost report -F sample,next_pid | grep '[0-9] .*[0-9]'"))
    rows[line.substr(line.find(' ') + 1)] = std::stol(line);
  EXPECT_EQ(rows, arrivals);
  EXPECT_EQ(sched("map").size(), 285);
}

using LiveSched = LiveSandbox;

// Two threads share a CPU, so each waits about half of the time. The kernel keeps its own sum.
TEST_F(LiveSched, HasTheDelaysThatTheKernelCounts) {
  const auto prefix = with_tracefs();
  if (prefix.empty() || run("grep -v ' 0$' /proc/self/schedstat").status != 0)
    GTEST_SKIP() << "needs tracefs and /proc/PID/schedstat";
  write("work", R"sh(spin() { i=0; while [ $i -lt 5000 ]; do i=$((i + 1)); done; }
                     (for round in 1 2 3 4 5 6 7 8 9 10; do spin; spin; done) &
                     for round in 1 2 3 4 5 6 7 8 9 10; do spin; sleep 0.001; done
                     read run delay count </proc/$$/schedstat; echo $$ $delay >truth; wait)sh");
  for (const std::string recorder : {"perfhost", "perf"}) {
    if (recorder == "perf" && !part_needs_perf()) continue;
    output_of(prefix + recorder + " sched record -q -- sh -c 'taskset -c 0 sh work; true'");
    long pid = 0;
    double truth = 0;
    std::istringstream(read("truth")) >> pid >> truth;
    const auto latency = output_of(fmt::format(
        "perfhost sched latency -p --format csv | awk -F, '$2 == {} {{ print $5 * $6 }}'", pid));
    const auto timehist = output_of(fmt::format(
        "perfhost sched timehist -t {} | awk 'NR > 3 {{ sum += $5 }} END {{ print sum * 1e6 }}'",
        pid));
    // It may wait a few times more after it has read the sum.
    for (const auto& sum : {latency, timehist})
      EXPECT_THAT(std::stod(sum) / truth, testing::AllOf(testing::Gt(0.9), testing::Lt(1.5)))
          << recorder;
  }
  expect_failure("head -c 4096 perf.data >cut.data; perfhost sched -i cut.data map", "cut short");
}

}  // namespace
}  // namespace perfhost::test
