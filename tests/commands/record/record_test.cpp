#include <unistd.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class Record : public LiveSandbox {
 protected:
  // Runs the command while a process $pid with a second thread $tid is busy.
  void with_server(const std::string& command) const {
    output_of(
        "mkfifo ready; tree-fp serve >ready & pid=$!; trap 'kill $pid' EXIT; read tid <ready\n"
        "rm ready; echo -n $pid >pid; echo -n $tid >tid\n" +
        command);
  }

  void expect_perf_agrees(const std::string& keys) const {
    if (part_needs_perf()) {
      EXPECT_EQ(samples_by(keys), samples_by(keys, "", "perf"));
    }
  }

  const std::string faults = "perfhost record -q -e page-faults:u -c 1 ";
};

TEST_F(Record, CountsEveryFaultOfAWorkload) {
  output_of(faults + "tree-fp");
  auto counts = samples_by("comm,dso,sym");
  EXPECT_EQ(counts["tree-fp|tree-fp|[.] tree::touch"], 400);
  EXPECT_EQ(counts["tree-fp|tree-fp|[.] tree::right"], 50);
  expect_perf_agrees("comm,dso");
  output_of("perfhost record -e page-faults:u -c 10 tree-fp");
  EXPECT_NEAR(samples_by("sym")["[.] tree::touch"], 40, 4);
}

TEST_F(Record, WritesWhatPerfExpects) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  output_of(faults + "-e task-clock:u -c 100000 -g tree-fp");
  EXPECT_THAT(lines_of("perf evlist"), ElementsAre("page-faults:u", "task-clock:u"));
  const auto build_id = lines_of("readelf -n $(which tree-fp) | sed -n 's/.*Build ID: //p'").at(0);
  EXPECT_THAT(output_of("perf buildid-list"), HasSubstr(build_id));
  const std::string facts =
      " report --header-only | grep -E '^# (host|os|arch|nrcpus|cpu|total|cmd|event|time)'";
  // Later versions of perf spell out the numbers of an event.
  EXPECT_EQ(output_of("perfhost" + facts),
            output_of("perf" + facts + R"( | sed -E 's/(type = 1|config = 0x.) \(\w+\)/\1/g')"));
  const std::string script = " script -G --ns -F comm,pid,tid,time,period,event,ip,dso";
  EXPECT_EQ(lines_of("perfhost" + script), lines_of("perf" + script));
}

TEST_F(Record, WritesGroupsAndFollowsEachEventsTerms) {
  output_of(
      "taskset -c 0 perfhost record -q -c 1 -e "
      "'both{faults/call-graph=fp/,minor-faults/time=0,period=2/}:u' "
      "tree-fp");
  EXPECT_EQ(samples_by("sym")["[.] tree::right"], 50 + 25);
  const auto header = output_of("perfhost report --header-only");
  EXPECT_THAT(header,
              HasSubstr("group: both{faults/call-graph=fp/,minor-faults/time=0,period=2/}"));
  EXPECT_THAT(header, HasSubstr("sample_type = IP|TID|TIME|CALLCHAIN|IDENTIFIER"));
  EXPECT_THAT(header, HasSubstr("sample_type = IP|TID|IDENTIFIER"));
  expect_failure("perfhost record -e duration_time true", "not sampled");
}

TEST_F(Record, KeepsTheLastSamplesOfAnOverwrittenEvent) {
  output_of(
      "taskset -c 0 perfhost record -q -m 1 -c 1 -e faults/overwrite/u known-counts faults 5000");
  const auto counts = samples_by("comm");
  ASSERT_EQ(counts.size(), 1);
  EXPECT_EQ(counts.at("known-counts"), sysconf(_SC_PAGESIZE) / 40);
  expect_perf_agrees("comm,dso");
}

TEST_F(Record, WritesTracepointsThatPerfCanRead) {
  const auto prefix = with_tracefs();
  if (prefix.empty() || !has_perf()) GTEST_SKIP() << "needs tracefs and perf";
  const auto record =
      prefix + "perfhost record -q -e syscalls:sys_enter_getpgid --filter 'pid == 1' ";
  const std::string script = prefix + "perf script -F trace -i ";
  const Lines expected(3, "pid: 0x00000001");
  EXPECT_EQ(lines_of(record + "known-counts calls 6 && " + script + "perf.data"), expected);
  EXPECT_EQ(lines_of(record + "-o - known-counts calls 6 | " + script + "-"), expected);
  EXPECT_EQ(samples_by("comm"), (Counts{{"known-counts", 3}}));
}

TEST_F(Record, WritesThePipeFormat) {
  output_of(faults + "-o - sh -c 'echo noise; tree-fp' >pipe.data");
  const std::string count = " script -i - -F ip,sym <pipe.data | grep -c tree::touch";
  EXPECT_EQ(output_of("perfhost" + count), "400\n");
  if (part_needs_perf()) {
    EXPECT_EQ(output_of("perf" + count), "400\n");
  }
}

TEST_F(Record, DefaultsToCyclesOrTheClock) {
  output_of("perfhost record -F 500 tree-fp time");
  const auto header = output_of("perfhost report --header-only");
  EXPECT_THAT(header,
              ::testing::ContainsRegex("name = (cycles|cpu-clock).*sample_freq \\} = 500,"));
  EXPECT_GT(samples_by("sym")["[.] tree::spin"], 100);
}

TEST_F(Record, PassesOnTheExitStatus) {
  EXPECT_EQ(run("perfhost record sh -c 'exit 7'").status, 7);
  EXPECT_EQ(run("perfhost record sh -c 'kill -KILL $$'").status, 137);
  const auto quiet = run("perfhost record -q true");
  EXPECT_EQ(quiet.status, 0);
  EXPECT_EQ(quiet.err, "");
}

TEST_F(Record, KeepsThePreviousFileAndLosesNothingOnAFailedStart) {
  write("perf.data", "first");
  expect_failure("perfhost record no-such-program", "cannot run 'no-such-program'");
  expect_failure("perfhost record -p 2147483647", "there is no process 2147483647");
  expect_failure("perfhost record -C 9999 true", "CPU 9999 is not online");
  expect_failure("perfhost record -c -5 true", "not negative");
  expect_failure("perfhost record -o absent/x touch ran", "cannot write absent/x");
  EXPECT_THAT(lines_of("ls -A | grep -v -E '^.(command|out|err)$'"), ElementsAre("perf.data"));
  output_of("perfhost record true");
  EXPECT_EQ(read("perf.data.old"), "first");
  EXPECT_TRUE(read("perf.data").starts_with("PERFILE2"));
}

TEST_F(Record, AnInterruptEndsItCleanly) {
  // The workload interrupts its parent, the recorder, and would then sleep for a minute.
  output_of(faults + "sh -c 'tree-fp; echo $$ >pid; kill -INT $PPID; exec sleep 60'");
  EXPECT_EQ(samples_by("sym")["[.] tree::touch"], 400);
  EXPECT_EQ(run("perfhost report").err, "");
  EXPECT_NE(run("kill -0 $(cat pid)").status, 0);
}

TEST_F(Record, AHangupOrAQuitEndsItCleanly) {
  for (const std::string signal : {"HUP", "QUIT"}) {
    output_of("env --default-signal perfhost record sh -c 'kill -" + signal +
              " $PPID; exec sleep 60'");
    EXPECT_EQ(run("perfhost report").err, "") << signal;
  }
}

TEST_F(Record, AKilledOneKeepsItsEventsNamesAndFormats) {
  if (with_tracefs().empty()) GTEST_SKIP() << "mounting tracefs needs root";
  write("work.sh",
        "ls /dev/null; until perfhost script -q | grep -q ' ls '; do :; done; kill -KILL $PPID");
  run(with_tracefs() + "perfhost record -e syscalls:sys_enter_close/name=closes/ sh work.sh");
  const auto outcome = run("perfhost script");
  EXPECT_THAT(outcome.out, HasSubstr("closes: fd: 0x00000001"));
  EXPECT_THAT(outcome.err, HasSubstr("did not finish"));
  EXPECT_THAT(output_of("perfhost inject -q | perfhost script"), HasSubstr("closes: fd:"));
}

TEST_F(Record, AFullDiskLeavesItsEventsNames) {
  run("ulimit -f 64; perfhost record -e page-faults/name=touches/u -c 1 known-counts faults 20000");
  EXPECT_THAT(run("perfhost script").out, HasSubstr("touches"));
}

TEST_F(Record, AdvisesMoreLockedMemoryThanThereIs) {
  const auto user = as_ordinary_user();
  if (user.empty()) GTEST_SKIP() << "becoming another user needs root";
  const auto outcome =
      run("ulimit -l 0; " + user + "perfhost record -m 64M -e cpu-clock:u -o /dev/null true");
  const auto limit = std::stol(output_of("cat /proc/sys/kernel/perf_event_mlock_kb"));
  if (outcome.err.find("locked") == std::string::npos)
    GTEST_SKIP() << "this user may not record, or may lock any amount: " << outcome.err;
  EXPECT_THAT(outcome.err,
              HasSubstr("mlock_kb=" + std::to_string(limit + 65536 + getpagesize() / 1024)));
}

TEST_F(Record, WritesThroughALinkToStandardOutput) {
  output_of("ln -s /proc/self/fd/1 link && " + faults + "-o link tree-fp >perf.data");
  EXPECT_TRUE(std::filesystem::is_symlink(folder / "link"));
  EXPECT_EQ(samples_by("sym")["[.] tree::touch"], 400);
}

TEST_F(Record, AttachesToAProcessOrOneThread) {
  with_server("perfhost record -e cpu-clock:u -p $pid sleep 0.3");
  EXPECT_THAT(samples_by("tid"), ::testing::UnorderedElementsAre(::testing::Key(read("pid")),
                                                                 ::testing::Key(read("tid"))));
  EXPECT_GT(samples_by("comm,sym")["tree-fp|[.] tree::spin"], 50);
  expect_perf_agrees("comm,dso");
  with_server("perfhost record -e cpu-clock:u -t $tid sleep 0.3");
  EXPECT_THAT(samples_by("tid"), ElementsAre(::testing::Key(read("tid"))));
  EXPECT_GT(samples_by("comm,sym")["tree-fp|[.] tree::spin"], 25);
}

TEST_F(Record, EndsWhenTheAttachedProcessDoes) {
  output_of(
      "sh -c 'until [ -e perf.data ]; do sleep 0.01; done; tree-fp' &\n"
      "timeout -s KILL 60 " +
      faults + "-p $!");
  EXPECT_EQ(samples_by("sym")["[.] tree::touch"], 400);
}

TEST_F(Record, SamplesTheSystemOrSomeCpus) {
  if (geteuid() != 0) GTEST_SKIP() << "sampling the system needs root";
  for (const auto* command :
       {"perfhost record -a sleep 0.2", "timeout --preserve-status -s INT 0.5 perfhost record"}) {
    with_server(command);
    EXPECT_GT(samples_by("comm,sym")["tree-fp|[.] tree::spin"], 20) << command;
  }
  output_of(faults + "-C 0 taskset -c 0 tree-fp");
  EXPECT_EQ(samples_by("cpu,sym")["000|[.] tree::touch"], 400);
  if (sysconf(_SC_NPROCESSORS_ONLN) < 2) GTEST_SKIP() << "needs CPUs 0 and 1";
  output_of(faults + "-C 0 taskset -c 1 tree-fp");
  EXPECT_EQ(samples_by("sym").count("[.] tree::touch"), 0);
}

TEST_F(Record, AnOrdinaryUserGetsUserSpace) {
  if (output_of("cat /proc/sys/kernel/perf_event_paranoid") != "2\n") {
    GTEST_SKIP() << "kernel.perf_event_paranoid is not 2";
  }
  output_of("cp -r $BUILD/bin $BUILD/lib $(which tree-fp) . && chmod -R a+rwX .");
  const std::string as_user =
      geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups " : "";
  output_of(as_user + "bin/perfhost record -e page-faults -c 1 --call-graph dwarf,512 ./tree-fp");
  EXPECT_THAT(output_of("perfhost report -f"), HasSubstr("of event 'page-faults:u'"));
  EXPECT_EQ(samples_by("sym")["[.] tree::touch"], 400);
  expect_failure(as_user + "bin/perfhost record -a true", "perf_event_paranoid is 2");
  expect_failure(as_user + "bin/perfhost record -e cpu-clock:k true", "perf_event_paranoid is 2");
}

TEST_F(Record, DescribesTheKernelAndItsModules) {
  write("proc/kallsyms", "ffffffff81000000 T _text\n");
  write("proc/modules", "sound 8192 0 - Live 0xffffffffc0000000\n");
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  output_of("PROCFS_PATH=$PWD/proc " + faults + "true");
  const auto records = output_of("perf script --show-mmap-events -F pid");
  EXPECT_THAT(records, HasSubstr("[0xffffffff81000000(0x3f000000) @ 0xffffffff81000000]: x "
                                 "[kernel.kallsyms]_text"));
  EXPECT_THAT(records, HasSubstr("[0xffffffffc0000000(0x2000) @ 0]: x [sound]"));
}

}  // namespace
}  // namespace perfhost::test
