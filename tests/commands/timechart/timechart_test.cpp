#include <fmt/format.h>

#include <regex>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"
#include "support/traced_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::AllOf;

// A recording of the tracepoints of power and of two system calls. Times are in microseconds.
class CallsAndPower : public CustomRecording {
 public:
  enum Event : std::uint8_t { idle, frequency, enter_read, exit_read, enter_poll, exit_poll };

  CallsAndPower() {
    std::vector<std::string> formats;
    for (const std::string name :
         {"power:cpu_idle", "power:cpu_frequency", "syscalls:sys_enter_read",
          "syscalls:sys_exit_read", "syscalls:sys_enter_ppoll", "syscalls:sys_exit_ppoll"}) {
      event(name, {.type = PERF_TYPE_TRACEPOINT,
                   .config = formats.size(),
                   .sample_period = 1,
                   .sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_RAW});
      formats.push_back(format_text(
          name.substr(name.find(':') + 1), static_cast<int>(formats.size()),
          name.starts_with("power") ? std::vector<FormatField>{{"u32 state", 4}, {"u32 cpu_id", 4}}
                                    : std::vector<FormatField>{{"long ret", 8, true}},
          "\"\""));
    }
    feature(1, encoder_.tracing_data("all", formats));
  }

  void add(Event kind, std::uint64_t time, std::int64_t value) {
    const auto payload = encoder_.common(kind) + encoder_.number(value, 8) + encoder_.number(0, 4);
    sample(kind, 1000 * time, 0x10, words({0}) + encoder_.number(std::ssize(payload), 4) + payload);
  }

 private:
  TraceEncoder encoder_;
};

class Timechart : public Sandbox {
 protected:
  Timechart() {
    TracedRecording recording({TracedRecording::context_switch, TracedRecording::wakeup});
    const TracedRecording::Task idle{"swapper", 0}, make{"make", 10}, cc{"<cc>&", 11}, sh{"sh", 12};
    recording.add_switch(0, 0, idle, 0, make);
    recording.add_about(TracedRecording::wakeup, 10, 0, make, cc);
    recording.add_switch(20, 0, make, 1, cc);
    recording.add_switch(30, 1, idle, 0, sh);
    recording.add_switch(32, 1, sh, 0x20, idle);
    recording.add_switch(60, 0, cc, 2, idle);
    recording.add_about(TracedRecording::wakeup, 70, 0, idle, make);
    recording.add_switch(75, 1, idle, 0, make);
    recording.add_switch(100, 1, make, 0, idle);
    write("perf.data", recording.bytes());
  }

  // As "make running 0 20", in these units after the start.
  Lines bars(const std::string& options = "", long start = 1'000'000'000,
             long unit = 1'000'000) const {
    return lines_of(fmt::format(
        "perfhost timechart --format csv {} | tr -d '\\r' | awk -F, 'NR > 1 {{ print $1, $4, ($5 - "
        "{}) / {}, $6 / {} ($7 ? \" \" $7 : \"\") }}'",
        options, start, unit, unit));
  }

  std::string picture(const std::string& options = "") const {
    return output_of("perfhost timechart -o - " + options);
  }
  static long count(const std::string& text, const std::string& pattern) {
    const std::regex wanted(pattern);
    return std::distance(std::sregex_iterator(text.begin(), text.end(), wanted), {});
  }
};

TEST_F(Timechart, HasEachStateOfEachTask) {
  EXPECT_THAT(bars(),
              ElementsAre("make running 0 20", "make sleeping 20 50", "make runnable 70 5",
                          "make running 75 25", "make runnable 100 0", "<cc>& runnable 10 10",
                          "<cc>& running 20 40", "<cc>& blocked 60 40", "sh running 30 2"));
}

TEST_F(Timechart, DrawsBarsInProportionAndKeepsNamesAsText) {
  EXPECT_THAT(run("perfhost timechart -w 1222").err,
              HasSubstr("Written 0.1 seconds of trace to output.svg."));
  output_of("/usr/bin/python3 -c 'import xml.dom.minidom as x; x.parse(\"output.svg\")'");
  const auto svg = read("output.svg");
  // On its CPU's lane and on its own.
  EXPECT_EQ(count(svg, R"("running" x="410.00" [^>]* width="400.00"[^>]*>)"
                       "<title>&lt;cc&gt;&amp; 11: running for 40 ms at 20 ms, CPU 0<"),
            2);
  EXPECT_EQ(count(svg, R"("wakeup" d="M310.00 )"), 1);
  EXPECT_THAT(svg, AllOf(HasSubstr(">60%<"), HasSubstr(">27%<"), HasSubstr(">45 ms<")));
}

TEST_F(Timechart, ChoosesLanes) {
  EXPECT_THAT(bars("-p sh"), ElementsAre("sh running 30 2"));
  EXPECT_THAT(bars("-p 12 -p '<cc>&'"), ::testing::SizeIs(4));
  EXPECT_THAT(picture("-n 1"), AllOf(HasSubstr("2 of 3 tasks"), Not(HasSubstr(">sh 12<"))));
  EXPECT_THAT(picture("-P"), AllOf(HasSubstr(">CPUs<"), Not(HasSubstr(">Tasks<"))));
  EXPECT_THAT(picture("-T"), AllOf(Not(HasSubstr(">CPUs<")), HasSubstr(">Tasks<")));
  EXPECT_EQ(count(picture("-T --highlight 22ms"), "<rect class=\"highlighted\""), 2);
  EXPECT_EQ(count(picture("-T --highlight sh"), "<rect class=\"highlighted\""), 1);
  expect_failure("perfhost timechart -p maek", "Did you mean: make?");
  expect_failure("perfhost timechart -P -T", "cannot be combined");
  expect_failure("perfhost timechart -w 5", "expected from 400");
  expect_failure("perfhost timechart -o perf.data", "would replace the recording");
}

TEST_F(Timechart, OrdersCpusByTopology) {
  TracedRecording recording({TracedRecording::context_switch});
  const TraceEncoder encoder;
  std::string topology = encoder.number(0, 8);  // No lists of siblings, then cores and sockets.
  for (const int core : {0, 1, 0}) topology += encoder.number(core, 4) + encoder.number(0, 4);
  recording.feature(7, encoder.number(3, 4) + encoder.number(3, 4));
  recording.feature(13, topology);
  for (const int cpu : {0, 1, 2}) recording.add_switch(cpu, cpu, {"a", 5 + cpu}, 1, {"swapper", 0});
  write("perf.data", recording.bytes());
  const std::string labels = " -o - | grep -o 'label\">CPU .' | cut -d' ' -f2";
  EXPECT_THAT(lines_of("perfhost timechart" + labels), ElementsAre("0", "1", "2"));
  EXPECT_THAT(lines_of("perfhost timechart -t" + labels), ElementsAre("0", "2", "1"));
}

TEST_F(Timechart, InventsNoRunWhereASwitchWasLost) {
  TracedRecording recording({TracedRecording::context_switch});
  recording.add_switch(0, 0, {"a", 5}, 0x20, {"lost", 6});
  recording.add_switch(10, 0, {"b", 7}, 0x20, {"c", 8});
  recording.add_switch(50, 0, {"c", 8}, 0x20, {"swapper", 0});
  write("perf.data", recording.bytes());
  EXPECT_THAT(bars(), ElementsAre("a running 0 0", "c running 10 40"));
}

TEST_F(Timechart, StaysSmallForManySwitches) {
  TracedRecording recording({TracedRecording::context_switch});
  for (int time = 0; time < 20'000; time += 2) {
    recording.add_switch(time, 0, {"a", 5}, 0, {"b", 6});
    recording.add_switch(time + 1, 0, {"b", 6}, 0, {"a", 5});
  }
  write("perf.data", recording.bytes());
  EXPECT_LT(std::stol(output_of("perfhost timechart -o - | grep -c '<rect'")), 5 * 800);
}

TEST_F(Timechart, ShowsPowerAndCalls) {
  CallsAndPower recording;
  recording.add(CallsAndPower::frequency, 1000, 800'000);
  recording.add(CallsAndPower::idle, 1000, 2);
  recording.add(CallsAndPower::idle, 2000, UINT32_MAX);
  const auto call = [&](auto start, std::uint64_t time, std::int64_t result) {
    recording.add(start, time, 0);
    recording.add(static_cast<CallsAndPower::Event>(start + 1), time + 10, result);
  };
  call(CallsAndPower::enter_read, 3000, 100);
  call(CallsAndPower::enter_read, 3015, 50);
  call(CallsAndPower::enter_read, 5000, -EAGAIN);
  call(CallsAndPower::enter_poll, 10'990, 1);
  write("perf.data", recording.bytes());
  EXPECT_THAT(bars("", 0, 1000),
              ElementsAre("idle 1000 1000 2", "frequency 1000 10000 800000", ":5 read 3000 10 100",
                          ":5 read 3015 10 50", ":5 failed 5000 10 11", ":5 poll 10990 10"));
  EXPECT_THAT(bars("-T --io-merge-dist 5us --io-skip-eagain", 0, 1000),
              ElementsAre(":5 read 3000 25 150", ":5 poll 10990 10"));
  EXPECT_EQ(count(picture("-w 1222"), R"("failed" [^>]* width="100.00".*, EAGAIN<)"), 1);
  EXPECT_EQ(count(picture("-w 1222 --io-min-time 2ms"), R"("failed" [^>]* width="200.00")"), 1);
}

TEST_F(Timechart, DrawsTheSamplesOfAClock) {
  SyntheticRecording recording;
  recording.name(0, 1, "app");
  for (const std::uint64_t time : {1001, 1002, 1003, 1050})
    recording.sample({.time = time * 1'000'000, .period = 1'000'000});
  write("perf.data", recording.file());
  EXPECT_THAT(bars(), ElementsAre("app running 0 3", "app running 49 1"));
  write("folded", "main 1\n");
  expect_failure("perfhost timechart -i folded", "does not say when each thread ran");
}

class LiveTimechart : public LiveSandbox {
 protected:
  void SetUp() override {
    LiveSandbox::SetUp();
    if (with_tracefs().empty()) GTEST_SKIP() << "needs tracefs";
    output_of("cp /bin/sleep napper && cp /bin/dd copier");
  }
  Lines recorded_events(const std::string& options) const {
    return lines_of(with_tracefs() + "perfhost timechart record -q " + options +
                    " true && perfhost evlist | grep -v dummy");
  }
};

TEST_F(LiveTimechart, RecordsWhatItAndPerfDraw) {
  // Its CPU is kept busy, since some kernels give no samples of the idle task.
  write("nap", R"(taskset -pc $(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status) $$
      while :; do :; done & ./napper 0.1; kill $!)");
  output_of(with_tracefs() + "perfhost timechart record -q sh nap");
  EXPECT_GE(
      std::stol(output_of("perfhost timechart -p napper --format csv | awk -F, '$1 == \"napper\" "
                          "{ all += $6 } END { printf \"%d\", all / 1e6 }'")),
      90);
  if (part_needs_perf()) {
    EXPECT_THAT(output_of("perf timechart -f -p napper && cat output.svg"), HasSubstr("napper"));
  }
  EXPECT_THAT(recorded_events("-P"), ElementsAre("power:cpu_idle", "power:cpu_frequency"));
  EXPECT_THAT(recorded_events("-T"), ::testing::Each(HasSubstr("sched:")));
}

TEST_F(LiveTimechart, RecordsTheBytesOfCallsAndWhereATaskStopped) {
  output_of(with_tracefs() +
            "perfhost timechart record -q -I --no-all-cpus ./copier if=/dev/zero of=out bs=4321 "
            "count=3 status=none");
  EXPECT_EQ(
      output_of("perfhost timechart -p copier --format csv | awk -F, '$4 == \"write\" { all += "
                "$7 } END { print all }'"),
      "12963\n");
  output_of(with_tracefs() + "perfhost timechart record -q -T -g --no-all-cpus ./napper 0.01");
  EXPECT_THAT(output_of("perfhost evlist -v"), HasSubstr("CALLCHAIN"));
}

TEST_F(LiveTimechart, DrawsTheWaitsOfAProfile) {
  const auto outcome = run("perfhost record -q --off-cpu --call-graph auto ./napper 0.1");
  if (outcome.err.find("perf_event_paranoid") != std::string::npos)
    GTEST_SKIP() << "this user may not sample the kernel: " << outcome.err;
  EXPECT_EQ(output_of("perfhost timechart --format csv | awk -F, '$4 == \"blocked\" { all += $6 } "
                      "END { printf \"%.0f\", all }'"),
            output_of("perfhost report --no-children -g none -F period,state | awk '$2 == "
                      "\"blocked\" { printf \"%s\", $1 }'"));
  EXPECT_THAT(output_of("perfhost timechart -o -"), HasSubstr("\n__libc_start_"));
}

}  // namespace
}  // namespace perfhost::test
