#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"
#include "support/simulated_machine.hpp"

namespace perfhost::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::MatchesRegex;

class Stat : public LiveSandbox {
 protected:
  // The count on each line of -x.
  std::vector<long> counts_of(const std::string& command) const {
    std::vector<long> counts;
    for (const auto& line : lines_of(command))
      counts.push_back(line.starts_with('<') ? -1 : std::stol(line));
    return counts;
  }

  void expect_exact_counts(const std::string& prefix) const {
    const auto command = prefix + stat + "-e faults," + writes + " known-counts writes 123 faults ";
    const auto before = counts_of(command + "0");
    const auto after = counts_of(command + "5000");
    EXPECT_NEAR(after.at(0) - before.at(0), 5000,
                10);  // Where the stack and libraries land varies.
    EXPECT_EQ(after.at(1), 123);
  }

  // Starts `known-counts STEPS` as $pid. `step` lets it go on from one `wait` to the next.
  static std::string with_program(const std::string& steps) {
    return "mkfifo to from; known-counts " + steps +
           " <to >from & pid=$!\nexec 7>to 8<from; read <&8\n"
           "step() { echo >&7; read <&8; }\n";
  }

  bool may_count_system() const { return run("perfhost stat -a -e cs true").status == 0; }

  const std::string stat = "perfhost stat -x, --log-fd 1 ";
  const std::string writes =
      "mem:0x$(nm $BUILD/tests/programs/known-counts | sed -n 's/ B watched//p')/8:w:u";
};

TEST_F(Stat, CountsFaultsAndBreakpoints) { expect_exact_counts(""); }

TEST_F(Stat, CountsForAnOrdinaryUser) {
  const auto prefix = as_ordinary_user();
  if (prefix.empty()) GTEST_SKIP() << "cannot count as another user";
  expect_exact_counts(prefix);
  if (output_of("cat /proc/sys/kernel/perf_event_paranoid") != "2\n")
    GTEST_SKIP() << "kernel.perf_event_paranoid is not 2";
  EXPECT_THAT(output_of(prefix + stat + "-e '{faults,cs}' true"),
              ContainsRegex(",faults:u,.*\n.*,cs:u,"));
  expect_failure(prefix + stat + "-e faults:k true",
                 "add 'kernel.perf_event_paranoid = 1' to /etc/sysctl.d/90-perfhost.conf");
  expect_failure(prefix + stat + "-a -e faults true", "sysctl kernel.perf_event_paranoid=0");
  expect_failure(prefix + stat + "-e faults -p $$ true", "is another user's");
  EXPECT_THAT(output_of(prefix + "perfhost doctor"),
              ContainsRegex("whole system \\(-a\\) +no +permission denied"));
  if (!std::filesystem::exists("/sys/bus/event_source/devices/msr/events/tsc"))
    GTEST_SKIP() << "the rest needs the PMU msr";
  EXPECT_THAT(run(prefix + "perfhost stat -e msr/tsc/ true").err,
              HasSubstr("sysctl kernel.perf_event_paranoid=1"));
}

TEST_F(Stat, CountsSystemCalls) {
  const auto prefix = with_tracefs();
  if (prefix.empty()) GTEST_SKIP() << "cannot mount tracefs";
  EXPECT_THAT(counts_of(prefix + stat +
                        "-e 'syscalls:*_getpgid' -e syscalls:sys_enter_getpgid --filter 'pid == 1' "
                        "known-counts calls 70"),
              ElementsAre(70, 70, 35));
  expect_failure(prefix + stat + "-e syscalls:sys_enter_getpgid --filter 'nope == 1' true",
                 "refuses the filter");
  expect_failure(stat + "-e faults --filter 'pid == 1' true", "must follow");
  // An ordinary user may count a tracepoint, but needs root to look its number up.
  if (const auto user = as_ordinary_user();
      part_needs(!user.empty(), "cannot count as another user")) {
    const auto id =
        lines_of(prefix + "cat /sys/kernel/tracing/events/syscalls/sys_enter_getpgid/id").at(0);
    EXPECT_THAT(counts_of(user + stat + "-e 2:" + id + " known-counts calls 70"), ElementsAre(70));
  }
}

TEST_F(Stat, FollowsThreadsUnlessToldNotTo) {
  const auto program = " known-counts writes 5 thread writes 100";
  EXPECT_THAT(counts_of(stat + "-e '{cs,duration_time}' -e \"{" + writes + "," + writes + "}," +
                        writes + "/no-inherit/\"" + program),
              ElementsAre(::testing::_, ::testing::Gt(0), 105, 105, 5));
  EXPECT_THAT(counts_of(stat + "-i -e " + writes + program), ElementsAre(5));
}

TEST_F(Stat, ObeysTheControlChannel) {
  EXPECT_THAT(
      counts_of(with_program("wait writes 1 wait writes 20 wait writes 300 wait writes 4000 wait") +
                "mkfifo control ack\n" + stat + "-D -1 --control fifo:control,ack -p $pid -e " +
                writes +
                " &\n"
                "tell() { echo $1 >control; head -c5 ack >/dev/null; }\n"
                "tell ping; step; tell enable; step; tell disable; step; tell enable; step; step; "
                "wait $!"),
      ElementsAre(4020));
}

TEST_F(Stat, ShowsEachThreadOfAProcess) {
  const auto lines =
      lines_of(with_program("thread wait writes 9 wait") + stat + "--per-thread -p $pid -e " +
               writes + " bash -c 'echo >&7; read <&8'");
  EXPECT_THAT(lines, ElementsAre(MatchesRegex("known-counts-[0-9]+,(0|<not counted>),.*"),
                                 MatchesRegex("known-counts-[0-9]+,9,.*")));
}

TEST_F(Stat, CountsWhatAProcessDidOnTheNamedCpus) {
  if (run("taskset -c 0 true && taskset -c 1 true").status != 0)
    GTEST_SKIP() << "needs CPUs 0 and 1";
  write("moves",
        "for cpu in 0 1; do taskset -pc $cpu $1 >/dev/null; echo >&7; read line <&8; done");
  const auto measure = [&](const std::string& command) {
    return "rm -f to from\n" + with_program("wait writes 300 wait writes 500 wait") + "perfhost " +
           command + " -e " + writes + " sh moves $pid";
  };
  const std::string count = "stat -x, --log-fd 1 ";
  const auto second_column = " | cut -d, -f2";
  for (const auto& [target, expected] :
       Counts{{"-p $pid -C 0,1", 800}, {"-p $pid -C 0", 300}, {"-t $pid -C 1", 500}}) {
    EXPECT_THAT(counts_of(measure(count + target)), ElementsAre(expected)) << target;
    EXPECT_THAT(counts_of(measure(fmt::format("{}--per-thread {}", count, target)) + second_column),
                ElementsAre(expected));
    EXPECT_THAT(counts_of(measure(fmt::format("{}-I 10 {}", count, target)) +
                          " | awk -F, '{ n += $2 } END { print n }'"),
                ElementsAre(expected));
    EXPECT_THAT(counts_of(measure("stat record --quiet " + target) +
                          "; perfhost stat report -x, --log-fd 1"),
                ElementsAre(expected));
    EXPECT_THAT(counts_of(measure("record -q -c 1 " + target) + "; perfhost script -F ip | wc -l"),
                ElementsAre(expected));
  }
  EXPECT_THAT(counts_of(measure(count + "-A -p $pid -C 0,1") + second_column),
              ElementsAre(300, 500));
}

// Unlike a software event, one of a PMU may have had to wait for its counter.
TEST_F(Stat, DoesNotScaleAPmuForTimeOnOtherCpus) {
  if (run("perfhost stat -e msr/tsc/ -C 0,1 true && test -e /sys/bus/event_source/devices/msr")
          .status != 0)
    GTEST_SKIP() << "needs the PMU msr, and CPUs 0 and 1";
  const auto command = with_program("wait faults 5000 wait faults 5000 wait") + stat +
                       "-p $pid -C 0,1 -e msr/tsc/ sh -c 'for cpu in 0 1; do taskset -pc $cpu $0 "
                       ">/dev/null; echo >&7; read line <&8; done' $pid | cut -d, -f5";
  EXPECT_THAT(lines_of(command), ElementsAre("100.00"));
}

TEST_F(Stat, PrintsIntervalsThatAddUp) {
  const auto lines = lines_of(stat + "-I 10 --summary -e " + writes +
                              " sh -c 'known-counts writes 3; sleep 0.1; known-counts writes 40'");
  ASSERT_GT(lines.size(), 2);
  long sum = 0;
  for (const auto& line : std::span(lines).first(lines.size() - 1)) {
    EXPECT_THAT(line, MatchesRegex("[0-9]+\\.[0-9]{9},.*"));
    sum += std::strtol(line.c_str() + line.find(',') + 1, nullptr, 10);
  }
  EXPECT_EQ(sum, 43);
  EXPECT_THAT(lines.back(), ::testing::StartsWith("summary,43,"));
  EXPECT_EQ(lines_of(stat + "-I 10 --interval-count 3 -e cs sleep 100").size(), 3);
}

TEST_F(Stat, WaitsOutADelayAndEndsAtATimeout) {
  EXPECT_THAT(counts_of(stat + "-D 60000 -e " + writes + " known-counts writes 3"),
              ElementsAre(-1));
  EXPECT_THAT(counts_of(stat + "-D 1 -e " + writes + " sh -c 'sleep 1; known-counts writes 3'"),
              ElementsAre(3));
  EXPECT_THAT(counts_of(stat + "--timeout 20 -e duration_time sleep 200"),
              ElementsAre(::testing::Ge(20'000'000)));
}

TEST_F(Stat, AveragesRepeatedRuns) {
  // 10, 20 and 30: the standard error of their mean is 5.77.
  EXPECT_THAT(output_of("echo 0 >n; " + stat +
                        "-r 3 --pre 'echo $(($(cat n) + 10)) >n' --post 'echo >>done' -e " +
                        writes + " sh -c 'known-counts writes $(cat n)'"),
              ContainsRegex("^20,,mem:[^,]*,28.87%,"));
  EXPECT_EQ(read("done"), "\n\n\n");
  EXPECT_THAT(run("perfhost stat -r 2 --table true").err,
              ContainsRegex("\\(2 runs\\).*Table of.* \\+- [0-9.]+ seconds time elapsed"));
}

TEST_F(Stat, PassesOnTheExitStatus) {
  EXPECT_EQ(run("perfhost stat sh -c 'exit 7'").status, 7);
  const auto killed = run("perfhost stat sh -c 'kill -KILL $$'");
  EXPECT_EQ(killed.status, 137);
  EXPECT_THAT(killed.err, ContainsRegex("Killed.*task-clock"));
  EXPECT_EQ(run("perfhost stat no-such-program").status, 127);
  // The workload gets neither our blocked signals nor our raised limit, in any run.
  const std::string state = "grep -hE 'SigBlk|open files' /proc/self/status /proc/self/limits";
  EXPECT_EQ(output_of("ulimit -Sn 200; perfhost stat -r 2 " + state),
            output_of("ulimit -Sn 200; " + state + "; " + state));
}

TEST_F(Stat, PrintsAsPerfDoes) {
  if (!has_perf_6_1()) GTEST_SKIP() << "needs perf 6.1";
  for (const std::string options :
       {"", "-x,", "-j", "-r 2 -x';'", "-I 5000", "-I 5000 -x,", "-I 5000 -j"}) {
    // With -I, perf prints nothing if the command has ended before it starts to wait.
    const auto command = " stat --log-fd 1 " + options +
                         " -e task-clock,faults,1:99 sleep 0.3 | grep -v ^Cannot | sed -E "
                         "'s/[0-9]+/0/g; s,[KM]/sec,/sec,'";
    EXPECT_EQ(lines_of("perfhost" + command), lines_of("perf" + command)) << options;
  }
}

TEST_F(Stat, WritesWhereItIsTold) {
  output_of("perfhost stat -o log -e cs true && perfhost stat -o log --append -e faults true");
  EXPECT_THAT(read("log"), ContainsRegex("^# started on .* cs.*# started on .* faults"));
  expect_failure("perfhost stat -o log -e nonsense true", "unknown event");
  EXPECT_THAT(read("log"), HasSubstr(" faults"));
  const auto line = nlohmann::json::parse(
      output_of(R"(perfhost stat -j --log-fd 1 -e "cs/name='a\"\\b'/" true)"));
  EXPECT_EQ(line["event"], "a\"\\b");
  EXPECT_THAT(
      output_of("perfhost --plugin-dir $BUILD/sdk/examples stat --format markdown --log-fd 1 -e " +
                writes + " known-counts writes 6"),
      HasSubstr("| 6.00 |"));
  EXPECT_EQ(run("perfhost stat --quiet true").err, "");
  EXPECT_EQ(
      lines_of(stat + "-ddd -e cs true | cut -d, -f3 | sed 's,cpu_core/,,; /cpu_atom/d'").size(),
      13);
}

TEST_F(Stat, RecordsAndReportsWithPerf) {
  const auto options = " -x, -e task-clock,duration_time," + writes + "/name=writes/ ";
  const auto live = run("perfhost stat record" + options + "known-counts writes 8").err;
  EXPECT_THAT(live, HasSubstr("\n8,,writes,"));
  EXPECT_EQ(run("perfhost stat report -x,").err, live);
  EXPECT_THAT(run("perfhost stat record --quiet -o -" + options +
                  "known-counts writes 8 | perfhost stat report -x,")
                  .err,
              HasSubstr("\n8,,writes,"));
  expect_failure("perfhost stat report -A", "no counts for each CPU");
  expect_failure("perfhost record -q -o samples true; perfhost stat report -i samples",
                 "holds no counts");
  if (!has_perf()) GTEST_SKIP() << "the rest needs perf";
  const std::string report = " stat -x, report 2>&1 | cut -d, -f1-5";
  EXPECT_EQ(lines_of("perf" + report), lines_of("perfhost" + report));
  if (!has_perf_6_1()) GTEST_SKIP() << "the rest needs perf 6.1, as later ones add up intervals";
  output_of(
      "perf stat record -I 20 -e task-clock,faults sh -c 'sleep 0.03; known-counts faults 99'");
  EXPECT_EQ(lines_of("perf" + report), lines_of("perfhost" + report));
  if (!may_count_system()) GTEST_SKIP() << "may not count the whole system";
  output_of("perfhost stat record -a --per-core -e faults true");
  EXPECT_THAT(lines_of("perf" + report), Not(::testing::IsEmpty()));
  EXPECT_EQ(lines_of("perf" + report), lines_of("perfhost" + report));
}

TEST_F(Stat, BreaksUpAWeakGroupThatTheKernelRefuses) {
  const auto group = "-e \"{" + writes + "," + writes + "/no-inherit/," + writes + "}";
  const std::string program = "\" known-counts writes 5 thread writes 100";
  if (run(stat + group + program).status == 0) GTEST_SKIP() << "this kernel takes any such group";
  expect_failure(stat + group + program, "write {...}:W");
  EXPECT_THAT(counts_of(stat + group + ":W" + program), ElementsAre(105, 5, 105));
}

TEST_F(Stat, KeepsAGroupOnTheCoresThatHaveItsMembers) {
  if (!may_count_system() || sysconf(_SC_NPROCESSORS_ONLN) < 2)
    GTEST_SKIP() << "needs to count on two CPUs";
  const SimulatedMachine machine(folder);
  machine.write("sys/devices/system/cpu/online", "0-1");
  machine.add_pmu("cpu_core", 1, {{"cpus", "0"}});
  machine.add_pmu("cpu_atom", 1, {{"cpus", "1"}});
  EXPECT_THAT(lines_of(SimulatedMachine::environment + stat +
                       "-a -A -e '{cs,cpu_atom/config=2/}' true | cut -d, -f1,4"),
              ElementsAre("CPU1,cs", "CPU1,cpu_atom/config=2/"));
}

TEST_F(Stat, SparesEveryThreadALineForAnUnsupportedEvent) {
  if (!may_count_system()) GTEST_SKIP() << "may not count the whole system";
  const auto text = run("perfhost stat -a --per-thread -e 1:999 true").err;
  EXPECT_THAT(text, Not(HasSubstr("<not supported>")));
  EXPECT_THAT(text, HasSubstr("Cannot count 1:999"));
}

TEST_F(Stat, TimesTheCommandWhileCountingTheSystem) {
  if (!may_count_system()) GTEST_SKIP() << "may not count the whole system";
  const auto times = counts_of(stat + "-a -e user_time,system_time known-counts faults 5000");
  EXPECT_GT(times.at(0) + times.at(1), 0);
}

TEST_F(Stat, AggregatesASimulatedTopology) {
  if (!may_count_system() || sysconf(_SC_NPROCESSORS_ONLN) < 2)
    GTEST_SKIP() << "needs to count on two CPUs";
  const SimulatedMachine machine(folder);
  machine.write("sys/devices/system/cpu/online", "0-1");
  machine.write("sys/devices/system/node/node3/cpulist", "0-1");
  machine.add_cpu(0, 7, 1, 900);
  machine.add_cpu(1, 7, 2, 900);
  const auto simulated = SimulatedMachine::environment;
  const auto workload =
      " -a -e " + writes +
      " sh -c 'taskset -c 0 known-counts writes 1; taskset -c 1 known-counts writes 20'";
  const auto places = [&](const std::string& options) {
    return lines_of(simulated + stat + options + workload + " | sed 's/,,mem.*//'");
  };
  EXPECT_THAT(places("-A"), ElementsAre("CPU0,1", "CPU1,20"));
  EXPECT_THAT(places("--per-core"), ElementsAre("S7-D1-C900,1,1", "S7-D2-C900,1,20"));
  EXPECT_THAT(places("--per-die"), ElementsAre("S7-D1,1,1", "S7-D2,1,20"));
  EXPECT_THAT(places("--per-socket"), ElementsAre("S7,2,21"));
  EXPECT_THAT(places("--per-node"), ElementsAre("N3,2,21"));
  EXPECT_THAT(lines_of(simulated + stat + "-a --per-die -e 1:999 true | cut -d, -f1-3"),
              ElementsAre("S7-D1,1,<not supported>", "S7-D2,1,<not supported>"));
  output_of(simulated + ("perfhost stat record" + workload));
  EXPECT_THAT(run("perfhost stat report -x, --per-core").err,
              ContainsRegex("S7-D1-C900,1,1,.*S7-D2-C900,1,20,"));
  machine.write("sys/devices/system/cpu/online", "1");
  EXPECT_THAT(places("-A"), ElementsAre("CPU1,20"));
  expect_failure(simulated + stat + "-C 0 true", "CPU 0 is not online");
}

TEST_F(Stat, MergesAndScalesUncoreBoxes) {
  if (!may_count_system()) GTEST_SKIP() << "may not count the whole system";
  const SimulatedMachine machine(folder);
  for (const auto* box : {"uncore_box_0", "uncore_box_1"}) {
    machine.add_pmu(box, 1,
                    {{"cpumask", "0"},
                     {"format/event", "config:0-7"},
                     {"events/ticks", "event=0"},
                     {"events/ticks.scale", "1e-9"},
                     {"events/ticks.unit", "Sec"}});
  }
  const auto command = SimulatedMachine::environment + stat + "-e ticks ";
  EXPECT_THAT(lines_of(command + "sleep 0.05"),
              ElementsAre(MatchesRegex("[0-9]\\.[0-9]{2},Sec,ticks,.*")));
  EXPECT_THAT(lines_of(command + "--no-merge true"),
              ElementsAre(HasSubstr("ticks [uncore_box_0]"), HasSubstr("ticks [uncore_box_1]")));
}

TEST_F(Stat, CountsInCgroups) {
  const std::string setup =
      "root=$(awk '$3 == \"cgroup2\" { print $2; exit }' /proc/mounts); a=perfhost-test-$$-a "
      "b=perfhost-test-$$-b\n"
      "test -n \"$root\" && mkdir $root/$a $root/$b || exit 1; trap 'rmdir $root/$a $root/$b' "
      "EXIT\n";
  if (run(setup + "perfhost stat -e cs -G $a true").status != 0)
    GTEST_SKIP() << "cannot make cgroups to count in";
  const std::string workload =
      " sh -c \"echo \\$\\$ >$root/$a/cgroup.procs; known-counts writes 3; echo \\$\\$ "
      ">$root/$b/cgroup.procs; known-counts writes 50\"";
  EXPECT_THAT(counts_of(setup + stat + "-a -e " + writes + "," + writes + " -G $a,$b" + workload),
              ElementsAre(3, 50));
  EXPECT_THAT(counts_of(setup + stat + "-e " + writes + " --for-each-cgroup $b,$a" + workload),
              ElementsAre(50, 3));
  // Version 1 comes first where it has the controller. A folder of version 2 stands in for it.
  EXPECT_THAT(counts_of(setup +
                        "mkdir proc; printf 'x /none cgroup2 rw 0 0\\nx %s cgroup "
                        "rw,cpu,perf_event 0 0\\n' $root/$a >proc/mounts\n"
                        "PROCFS_PATH=proc " +
                        stat + "-e " + writes + " -G ." + workload),
              ElementsAre(3));
  expect_failure(stat + "-e cs -G no-such-group true", "cannot open cgroup 'no-such-group'");
}

TEST_F(Stat, CountsHardwareOrSaysWhyNot) {
  const auto text = run("perfhost stat -e instructions:u,cycles:u known-counts writes 1000000").err;
  if (text.find("<not supported>") != std::string::npos) {
    EXPECT_THAT(text, HasSubstr("Cannot count instructions:u"));
    GTEST_SKIP() << "this machine has no PMU";
  }
  EXPECT_THAT(text, HasSubstr("insn per cycle"));
  EXPECT_GT(std::ranges::max(counts_of(stat + "-e instructions:u known-counts writes 1000000")),
            1000000);
}

TEST_F(Stat, NamesTheCauseOfAFailure) {
  expect_failure("without-perf-events perfhost stat true", "seccomp");
  expect_failure("without-perf-events perfhost record true", "seccomp");
  EXPECT_THAT(output_of("without-perf-events perfhost doctor --format csv"),
              HasSubstr("Your own programs,no,\"a seccomp"));
  EXPECT_THAT(output_of("perfhost doctor --format csv"), HasSubstr("Your own programs,yes,"));
  expect_failure(
      "ulimit -n 16; perfhost stat -e cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs true",
      "the limit is 16: raise 'ulimit -Hn'");
  expect_failure("perfhost stat -A true", "need -a or -C");
  write("proc/cpuinfo", "flags : fpu hypervisor\n");
  const SimulatedMachine machine(folder);
  expect_failure("PROCFS_PATH=proc " + std::string(SimulatedMachine::environment) +
                     "perfhost record -e 0:99:u true",
                 "this virtual machine has no PMU");
  machine.add_pmu("cpu", 4,
                  {{"events/slots", "config=1"}, {"events/topdown-retiring", "config=2"}});
  const auto refused_with = [](int error) {
    return SimulatedMachine::environment + ("ERRNO=" + std::to_string(error)) +
           " without-perf-events ";
  };
  EXPECT_THAT(run(refused_with(EINVAL) + "perfhost stat -e cpu/topdown-retiring/ true").err,
              HasSubstr("must follow 'slots'"));
  expect_failure("perfhost record -e cs/period=0/ true", "would take no samples");
  write("proc/sys/kernel/nmi_watchdog", "1\n");
  const std::string never_counts = " perfhost stat -D 60000 -e cs true";
  EXPECT_THAT(run("PROCFS_PATH=proc" + never_counts).err,
              HasSubstr("echo 0 > /proc/sys/kernel/nmi_watchdog"));
  write("proc/sys/kernel/nmi_watchdog", "0\n");
  EXPECT_THAT(run("PROCFS_PATH=proc" + never_counts).err, Not(HasSubstr("watchdog")));
}

TEST_F(Stat, TakesTheEventsOfLibpfm) {
  EXPECT_THAT(
      counts_of(
          stat +
          "--pfm-events '{perf::PAGE-FAULTS:u,perf::MINOR-FAULTS:u}' known-counts faults 900"),
      ElementsAre(::testing::Gt(900), ::testing::Gt(900)));
  expect_failure(stat + "--pfm-events nonsense true", "nonsense");
}

}  // namespace
}  // namespace perfhost::test
