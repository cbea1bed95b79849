// The options about the recorder's own work, in record and top.
#include "commands/hardware/simulated_hardware.hpp"
#include "engine/capture/sample/drain_plan.hpp"
#include "stepped_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::IsSupersetOf;

using Recorder = SteppedRecording;

TEST_F(Recorder, SynthesizesOnlyWhatIsAsked) {
  const auto told = [&](const std::string& options) {
    return output_of(with_program("writes 2 wait") + attached(options) + "step; stop\n" +
                     "perfhost script -F comm,ip,dso | head -1");
  };
  EXPECT_THAT(told("--synth all"), ContainsRegex("known-counts .*/known-counts"));
  EXPECT_THAT(told("--synth mmap"), ContainsRegex("known-counts .*/known-counts"));
  EXPECT_THAT(told("--synth task"), ContainsRegex("known-counts .*unknown"));
  EXPECT_THAT(told("--synth no"), Not(HasSubstr("known-counts")));
  expect_failure(record + "--synth mmaps true", "mmap");
}

TEST_F(Recorder, SynthesizesCgroupsOnlyIfAsked) {
  if (run(record + "--all-cgroups true").status != 0) GTEST_SKIP() << "may not record cgroups";
  const std::string dump = " true; perfhost script -D";
  EXPECT_THAT(output_of(record + "--all-cgroups --synth cgroup" + dump),
              HasSubstr("RECORD_CGROUP"));
  EXPECT_THAT(output_of(record + "--all-cgroups --synth task" + dump),
              Not(HasSubstr("RECORD_CGROUP")));
}

TEST_F(Recorder, SynthesizesAgainAtTheEnd) {
  const auto records = lines_of(with_program("writes 2 wait") + attached("--tail-synthesize") +
                                "step; stop; perfhost script -F comm,ip --show-task-events");
  ASSERT_EQ(records.size(), 4);
  EXPECT_THAT(records.front(), HasSubstr("PERF_RECORD_COMM"));
  EXPECT_THAT(records.back(), HasSubstr("PERF_RECORD_COMM: known-counts"));
  expect_writes("perf.data", 2);
}

TEST_F(Recorder, ReadsProcessesOnSeveralThreadsAsOnOne) {
  const auto text = output_of(
      "mkfifo to from; exec 7<>to 8<>from\n"
      "for each in $(seq 20); do known-counts wait <to >from 7>&- & pids=$pids,$!; read <&8; done\n"
      "for threads in 1 3; do\n" +
      record + "-p $pids --num-thread-synthesize $threads true\n" +
      "perfhost script --show-task-events --show-mmap-events >$threads; done\n"
      "cmp 1 3; grep -c 'COMM: known-counts' 3");
  EXPECT_EQ(text, "20\n");
  expect_failure(record + "--num-thread-synthesize 0 true", "at least 1");
}

TEST_F(Recorder, ReadsMappingsForOnlySoLong) {
  write("many.py",
        "import mmap, sys\nkept = [mmap.mmap(-1, 4096) for _ in range(999)]\n"
        "print(flush=True)\nsys.stdin.read()\n");
  const std::string start =
      "rm -f to from; mkfifo to from; /usr/bin/python3 many.py <to >from & exec 7>to; read <from\n";
  const std::string rest = " -p $! true 2>&1; perfhost script --show-mmap-events";
  EXPECT_THAT(output_of(start + record + "--proc-map-timeout 0" + rest),
              AllOf(HasSubstr("cut short the mappings"), Not(HasSubstr("libc.so"))));
  EXPECT_THAT(output_of(start + record + "--proc-map-timeout 200000" + rest),
              AllOf(Not(HasSubstr("cut short")), HasSubstr("libc.so")));
  EXPECT_THAT(run(start + "perfhost top -e faults:u --proc-map-timeout 0 --num-thread-synthesize 2 "
                          "--duration 10ms -p $!")
                  .err,
              HasSubstr("cut short the mappings"));
}

TEST_F(Recorder, ListsNoBpfProgramsIfAsked) {
  if (run("bpf-burner </dev/null").status != 0 ||
      output_of("cat /proc/sys/net/core/bpf_jit_enable") == "0\n")
    GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  output_of(
      "mkfifo to from; bpf-burner <to >from & exec 7>to; read <from\n"
      "perfhost record -e faults -o with true; perfhost record -e faults --no-bpf-event true\n"
      "kill $!");
  EXPECT_NE(read("with").find("multiply_many"), std::string::npos);
  EXPECT_EQ(read("perf.data").find("multiply_many"), std::string::npos);
}

TEST_F(Recorder, SwitchesFilesOnAnEvent) {
  // The trigger has a period, so the last write of each step sets it off.
  output_of(with_program("writes 5 wait faults 9 wait writes 5 wait writes 2 wait") +
            "taskset -pc 0 $program\n" +
            attached("--switch-output-event " + writes + "/period=5/") +
            "for turn in 1 2 3 4; do step; settle; done; stop");
  const auto files = lines_of("ls perf.data*");
  ASSERT_EQ(files.size(), 3);
  expect_writes(files[0], 5);
  expect_writes(files[1], 5);
  expect_writes(files[2], 2);
  EXPECT_EQ(lines_of("perfhost evlist -i " + files[0] + " | grep -v dummy").size(), 1);
  expect_failure(record + "--switch-output-event duration_time true", "not waited for");
}

TEST_F(Recorder, HoldsSamplesBackUntilThereAreEnough) {
  const std::string count = "step; settle; perfhost script -q -F ip | wc -l\n";
  EXPECT_THAT(
      lines_of(with_program("writes 10 wait writes 2000 wait") +
               "taskset -pc 0 $program >/dev/null\n" + attached("--synth no --mmap-flush 32K") +
               count + count + "stop; perfhost script -F ip | wc -l"),
      ElementsAre("0", Not("0"), "2010"));
}

TEST_F(Recorder, WakesForEachSampleWithoutBuffering) {
  for (const std::string mode : {"", "--call-graph auto"}) {
    output_of(record + "--no-buffering " + mode + " known-counts writes 50");
    expect_writes("perf.data", 50);
    EXPECT_THAT(output_of("perfhost evlist -v"), HasSubstr("wakeup_watermark }: 1"));
  }
}

TEST_F(Recorder, TakesARealTimePriorityForItselfAlone) {
  const std::string work =
      " sh -c 'chrt -p $$; for each in /proc/$PPID/task/*; do chrt -p ${each##*/} || :; done'";
  for (const std::string command : {"record", "top"}) {
    const auto start = "perfhost " + command + " -e faults:u -r 3";
    if (run("chrt -f 3 true").status != 0) {
      expect_failure(start + work, "real-time priority 3 is not allowed");
      continue;
    }
    const auto lines = lines_of(start + work + " | grep ^pid");
    EXPECT_THAT(lines.at(0), EndsWith("SCHED_OTHER"));
    EXPECT_THAT(lines, IsSupersetOf({EndsWith("SCHED_FIFO"), EndsWith("priority: 3")}));
  }
  expect_failure(record + "-r 100 true", "from 1 to 99");
}

TEST_F(Recorder, LosesNothingOnSeveralThreads) {
  for (const std::string options : {"--threads", "--threads=package -z", "--threads=0/0",
                                    "--threads=cpu --call-graph auto", "--affinity cpu"}) {
    output_of(record + options +
              " sh -c 'for each in 1 2 3; do known-counts writes 20 & done; wait'");
    expect_writes("perf.data", 60);
  }
  expect_failure(record + "--threads=0/0:0/1 true", "CPU 0 is given to two threads");
  expect_failure(record + "--threads=0/8191 true", "not online");
  expect_failure(record + "--threads=die true", "expected cpu, core");
  expect_failure(record + "--threads --per-thread true", "cannot go with");
}

TEST_F(Recorder, MovesToTheBuffersWithAnAffinity) {
  if (with_tracefs().empty()) GTEST_SKIP() << "needs tracefs";
  const auto moves = [&](const std::string& options) {
    return std::stol(output_of(
        with_tracefs() + "perfhost stat -x, --log-fd 1 -e syscalls:sys_enter_sched_setaffinity " +
        record + options + " known-counts writes 5"));
  };
  EXPECT_EQ(moves(""), 0);
  EXPECT_GT(moves("--affinity node"), 0);
}

using DrainPlan = Sandbox;

TEST_F(DrainPlan, FollowsTheTopology) {
  const SimulatedMachine simulated(folder);
  simulated.write("sys/devices/system/cpu/online", "0-3");
  for (const int cpu : {0, 1, 2, 3}) {
    const auto topology = "sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/";
    simulated.write(topology + "thread_siblings_list", cpu % 2 == 0 ? "0,2" : "1,3");
    simulated.write(topology + "core_siblings_list", "0-3");
  }
  simulated.write("sys/devices/system/node/node0/cpulist", "0-2");
  simulated.write("sys/devices/system/node/node1/cpulist", "3");
  capture::Draining draining;
  const auto plan = [&](std::string_view threads) {
    draining.parse_threads(threads);
    std::string text;
    for (const auto& [group, cpus] :
         capture::plan_draining({.sys_root = folder / "sys"}, draining, std::array{0, 1, 2, 3}))
      text += std::to_string(group) + (cpus.empty() ? "" : "@" + std::to_string(cpus.back())) + " ";
    return text;
  };
  EXPECT_EQ(plan("cpu"), "0 1 2 3 ");
  EXPECT_EQ(plan("core"), "0 1 0 1 ");
  EXPECT_EQ(plan("package"), "0 0 0 0 ");
  EXPECT_EQ(plan("numa"), "0 0 0 1 ");
  EXPECT_EQ(plan("1,3/0:2/1-2"), "0 1@0 2@2 1@0 ");
  draining.affinity = capture::Draining::Unit::node;
  EXPECT_EQ(plan("package"), "0@2 0@2 0@2 0@3 ");
}

using TopOptions = SteppedRecording;

// The kernel drops what arrives while a buffer is being read, so no count is certain.
TEST_F(TopOptions, ReadOverwrittenBuffers) {
  EXPECT_THAT(lines_of("perfhost top --overwrite --no-bpf-event -e " + writes +
                       " -n -s sym -d 100 known-counts writes 7000"),
              Contains(HasSubstr("perform")));
}

using TopBranches = SimulatedHardware;

TEST_F(TopBranches, AreAskedOfTheKernel) {
  simulate("amd");
  const auto top = perfhost + "top -e cycles:u ";
  output_of(top + "true");
  expect_failure(top + "-b true", "no branch stack");
  expect_failure(top + "-j any_call true", "no branch stack");
  expect_failure(top + "--branch-history true", "no branch stack");
}

TEST_F(TopOptions, ListTheSampledFunctions) {
  const auto lines = lines_of("perfhost top -D -e faults:u -c 1 tree-fp");
  EXPECT_THAT(lines, Contains(ContainsRegex("^dso: /.*/tree-fp$")));
  EXPECT_THAT(lines, Contains(ContainsRegex("^[0-9a-f]+-[0-9a-f]+ tree::touch")));
}

}  // namespace
}  // namespace perfhost::test
