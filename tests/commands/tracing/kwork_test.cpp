#include "kernel_story.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;

// Newer kernels name the function in each tracepoint of a work item.
KernelStory::Formats work_formats(bool is_new) {
  const FormatField irq{"int irq", 4, true};
  const std::vector<FormatField> vector = {{"unsigned int vec", 4}};
  const std::vector<FormatField> work = {{"void * work", 8}, {"void * function", 8}};
  const auto short_work = is_new ? work : std::vector{work[0]};
  return {{"irq:irq_handler_entry", {irq, {"char name[8]", 8}}},
          {"irq:irq_handler_exit", {irq, {"int ret", 4, true}}},
          {"irq:softirq_raise", vector},
          {"irq:softirq_entry", vector},
          {"irq:softirq_exit", vector},
          {"workqueue:workqueue_activate_work", short_work},
          {"workqueue:workqueue_execute_start", work},
          {"workqueue:workqueue_execute_end", short_work},
          {"sched:sched_switch",
           {{"char prev_comm[16]", 16},
            {"pid_t prev_pid", 4, true},
            {"char next_comm[16]", 16},
            {"pid_t next_pid", 4, true}}}};
}

class Kwork : public Sandbox {
 protected:
  void write_story(bool is_new = true) const {
    KernelStory story(work_formats(is_new));
    const auto interrupt = [&](int start, int end) {
      story.add({"irq:irq_handler_entry",
                 start,
                 0,
                 {{"irq", 24}},
                 {{"name", "eth0"}},
                 5,
                 {KernelStory::first + 1, KernelStory::second + 1}});
      story.add({"irq:irq_handler_exit", end, 0, {{"irq", 24}}});
    };
    const auto receive = [&](const std::string& step, int time) {
      story.add({"irq:softirq_" + step, time, 0, {{"vec", 3}}});
    };
    const auto work = [&](const std::string& step, int time, int cpu, int item) {
      story.add({"workqueue:workqueue_" + step,
                 time,
                 cpu,
                 {{"work", item}, {"function", KernelStory::first}},
                 {},
                 40});
    };
    receive("exit", 0);  // It began before the recording.
    interrupt(100, 110);
    receive("raise", 120);
    receive("raise", 150);
    receive("entry", 200);
    interrupt(210, 240);
    receive("exit", 300);
    story.add({"sched:sched_switch",
               400,
               0,
               {{"prev_pid", 5}},
               {{"prev_comm", "cat"}, {"next_comm", "swapper/0"}}});
    // Queued on one CPU, started on another, and ended on the first.
    work("activate_work", 500, 0, 0x100);
    work("execute_start", 700, 1, 0x100);
    work("execute_end", 760, 0, 0x100);
    work("execute_start", 800, 1, 0x200);
    work("execute_end", 850, 1, 0x200);
    receive("entry", 1000);
    write("perf.data", story.bytes());
    write("kallsyms", KernelStory::kallsyms);
  }

  Lines kwork(const std::string& action, const std::string& options = "") const {
    return lines_of("perfhost kwork " + action + " --kallsyms kallsyms " + options);
  }
  Lines names(const std::string& action, const std::string& options) const {
    return kwork(action, options + " | grep -v '#' | awk '{ print $NF }'");
  }
};

TEST_F(Kwork, SumsRunsAndDelaysOnEachKernel) {
  for (const bool is_new : {false, true}) {
    write_story(is_new);
    EXPECT_THAT(kwork("report", "-S"),
                ElementsAre("0.110 ms 2 0.060 ms 1.000700 1.000760 1 (w)first",
                            "0.100 ms 1 0.100 ms 1.000200 1.000300 0 (s)NET_RX:3",
                            "0.040 ms 2 0.030 ms 1.000210 1.000240 0 eth0:24", "Total count : 5",
                            "Total runtime (msec) : 0.250 (25.000% of one CPU)",
                            "Total time span (msec) : 1.000"));
    EXPECT_THAT(
        kwork("latency", "--format csv"),
        ElementsAre(
            "table,avg_delay_ns,count,max_delay_ns,max_start_ns,max_end_ns,cpu,class,name,number",
            "delay,200000,1,200000,1000500000,1000700000,1,workqueue,first,-1",
            "delay,80000,1,80000,1000120000,1000200000,0,softirq,NET_RX,3"));
  }
}

TEST_F(Kwork, OptionsChooseAndOrderTheRows) {
  write_story();
  EXPECT_THAT(names("report", "-s max"), ElementsAre("(s)NET_RX:3", "(w)first", "eth0:24"));
  EXPECT_THAT(names("report", "-s count,runtime"),
              ElementsAre("(w)first", "eth0:24", "(s)NET_RX:3"));
  EXPECT_THAT(names("latency", "-s count"), ElementsAre("(s)NET_RX:3", "(w)first"));
  EXPECT_THAT(names("-k irq,workqueue report", ""), ElementsAre("(w)first", "eth0:24"));
  EXPECT_THAT(names("report", "-C 1"), ElementsAre("(w)first"));
  EXPECT_THAT(names("report", "-n NET_RX"), ElementsAre("(s)NET_RX:3"));
  EXPECT_THAT(names("timehist", "--time 1.0002,1.0004"), ElementsAre("eth0:24", "(s)NET_RX:3"));
  EXPECT_THAT(kwork("report", "-S --format csv"), Contains("summary,250000,5,1000000"));
  EXPECT_THAT(output_of("perfhost kwork -D report"),
              ::testing::ContainsRegex("PERF_RECORD_SAMPLE.*eth0:24"));
}

TEST_F(Kwork, TimehistShowsEachRun) {
  write_story();
  EXPECT_THAT(kwork("timehist"),
              IsSupersetOf({"1.000100 1.000110 0.010 ms - 0 eth0:24",
                            "1.000200 1.000300 0.100 ms 0.080 ms 0 (s)NET_RX:3"}));
  EXPECT_THAT(kwork("timehist", "-g").at(0), ::testing::EndsWith("eth0:24 first <- second"));
  EXPECT_THAT(kwork("timehist", "-g --max-stack 1").at(0), ::testing::EndsWith("eth0:24 first"));
}

TEST_F(Kwork, ALongHistoryIsOneTable) {
  KernelStory story(work_formats(true));
  for (int time = 0; time < 34'000; time += 2) {
    story.add({"irq:softirq_entry", time, 0, {}});
    story.add({"irq:softirq_exit", time + 1, 0, {}});
  }
  write("perf.data", story.bytes());
  EXPECT_EQ(output_of("perfhost kwork timehist --format json | python3 -c \"import json, sys; "
                      "print([len(each['rows']) for each in json.load(sys.stdin)['tables']])\""),
            "[17000]\n");
}

TEST_F(Kwork, TopTakesInterruptsOutOfThreads) {
  write_story();
  EXPECT_THAT(kwork("top"), ElementsAre("0 29.00% 4.00% 7.00% 60.00%", "29.00% 0.290 ms 5 cat"));
  EXPECT_THAT(kwork("top", "--time 1.0003, -s tid"),
              ElementsAre("0 14.29% 0.00% 0.00% 85.71%", "14.29% 0.100 ms 5 cat"));
  EXPECT_THAT(kwork("top", "-n dog"), ::testing::SizeIs(1));
}

TEST_F(Kwork, SaysWhatIsMissing) {
  auto formats = work_formats(true);
  formats.erase("sched:sched_switch");
  formats.erase("irq:irq_handler_entry");
  KernelStory story(formats);
  for (const int time : {1, 2}) story.add({"irq:softirq_entry", time, 0, {}});
  write("perf.data", story.bytes());
  EXPECT_THAT(run("perfhost kwork report").err, HasSubstr("lacks the end of 1 of its runs"));
  expect_failure("perfhost kwork top", "kwork record -k sched,irq,softirq");
  expect_failure("perfhost kwork -k irq report", "has no such interrupts");
  expect_failure("perfhost kwork -k irqs report", "irq");
  expect_failure("perfhost kwork latency -s runtime", "unknown key");
  expect_failure("cat perf.data | perfhost kwork report -D", "name a file");
  expect_failure("perfhost kwork", "needs one of");
}

using KworkLive = LiveSandbox;

TEST_F(KworkLive, TimesTheSoftirqsOfAProgramsPacketsAsPerfDoes) {
  const auto tracing = with_tracefs();
  if (tracing.empty()) GTEST_SKIP() << "needs tracefs";
  // The sender of a packet on the loopback device receives it too, in a softirq.
  write("send.py",
        "import socket\nown = socket.socket(type=socket.SOCK_DGRAM)\nown.bind(('127.0.0.1', 0))\n"
        "for _ in range(50): own.sendto(b'x', own.getsockname())\n");
  output_of(tracing +
            "perfhost kwork record -q --no-all-cpus taskset -c $(taskset -cp $$ | grep -o "
            "'[0-9]*$') python3 send.py");
  const auto ours =
      lines_of("perfhost kwork report -n NET_RX | awk '/NET_RX/ { print $1, $3, $4 }' | sort");
  ASSERT_THAT(ours, Not(::testing::IsEmpty()));
  if (!part_needs_perf()) return;
  EXPECT_EQ(ours, lines_of("perf kwork report | awk '/NET_RX/ { print $5, $8, $10 }' | sort"));
}

}  // namespace
}  // namespace perfhost::test
